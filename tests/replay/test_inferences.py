"""Each of the five inferences against Chromium: the offline answer is the same, or it is a gap."""

from hypothesis import example, given
from hypothesis import strategies as st

from tests.replay.differential import TIMED_OUT, Move, click, examples, fill, goto, variations
from tests.support.site import redirect
from volo_computeruse.replay.cursor import ABSENT_TARGET, ANOTHER_ADDRESS, LOADED_ELSEWHERE, PLAIN_FIELD, STORED_SCREEN

# Each control fills a row 200 by 40 pixels. By role, by name, and its HTML.
CONTROLS = {
    "button": ("button", "<button {id} onclick='say(this.id)'>{name}</button>"),
    "round": ("button", "<button {id} style='border-radius:20px' onclick='say(this.id)'>{name}</button>"),
    "link": ("link", "<a {id} href='#{name}'>{name}</a>"),
    "box": ("checkbox", "<input {id} type=checkbox aria-label={name}>"),
    "empty": ("textbox", "<input {id} aria-label={name}>"),
    "text": ("textbox", "<input {id} aria-label={name} value='a long line of words' onclick='say(selectionStart)'>"),
    "slider": ("slider", "<input {id} type=range aria-label={name}>"),
    "map": ("img", "<div {id} role=img aria-label={name} onclick='say(event.offsetX)'></div>"),
}
ROWS = """<!doctype html><style>body {margin: 0} body > * {display: block; box-sizing: border-box; margin: 0;
width: 200px; height: 40px}</style><script>say = (word) => log.append(word + " ")</script>"""


def test_the_same_element_by_another_address(bench_for):
    bench = bench_for({})

    @examples(5)
    @given(st.lists(st.sampled_from(sorted(CONTROLS)), min_size=3, max_size=5), st.data())
    def check(kinds, data):
        def addresses(row):
            role, name = CONTROLS[kinds[row]][0], f"n{row}"
            selectors = [f"role={role}[name={name!r}]", f"//body/*[{row + 1}]", f"text={name}", f"role={role}"]
            selectors += [f"internal:label={name}", f"body > * >> nth={row}", "body > *"]
            points = st.tuples(st.integers(0, 210), st.integers(row * 40, row * 40 + 39))
            return st.sampled_from(selectors).map(click) | points.map(lambda point: Move("click_at", "", point))

        controls = (CONTROLS[kind][1].format(id=f"id=c{row}", name=f"n{row}") for row, kind in enumerate(kinds))
        bench.site.pages["/"] = f"{ROWS}{''.join(controls)}<p id=log></p>"
        rows = data.draw(st.lists(st.integers(0, len(kinds) - 1), min_size=2, max_size=3))
        recorded = [click(f"#c{row}") for row in rows]
        bench.record(recorded)
        assert not bench.is_gap_without_inference(recorded)
        for _ in range(3):
            walk = [data.draw(addresses(row)) for row in rows]
            if ANOTHER_ADDRESS in bench.compare(walk).inferences:
                assert bench.is_gap_without_inference(walk)

    check()
    assert bench.confirmed[ANOTHER_ADDRESS] >= 3


def test_refs_and_points_name_buttons_but_a_point_in_a_slider_is_a_gap(bench_for):
    bench = bench_for({"/": f"{ROWS}<button onclick='say(1)'>Go</button><input type=range><p id=log></p>"})
    bench.record([click("button"), click("input")])
    assert not bench.compare([Move("click_at", "", (30, 10)), click("role=slider")]).gap
    assert bench.compare([click("text=Go"), Move("click_at", "", (30, 60))]).gap.step == 2

    def by_ref(page):
        ref = page.aria_snapshot(mode="ai").partition('"Go" [ref=')[2].partition("]")[0]
        page.get_by_ref(ref).click()

    by_ref.method = "click"
    assert ANOTHER_ADDRESS in bench.compare([by_ref]).inferences


TARGETS = ["<button {}>Go</button>", "<input {}>", "<input type=checkbox {}>", "<select {}><option>a</select>"]
OBSTACLES = [
    "{open} hidden{close}",
    "{open} disabled{close}",
    "{open} readonly{close}",
    "{open} aria-disabled=true{close}",
    "{open} style='visibility:hidden'{close}",
    "{open} style='opacity:0'{close}",
    "{open} style='pointer-events:none'{close}",
    "<fieldset disabled>{open}{close}</fieldset>",
    "<details>{open}{close}</details>",
    "<div inert>{open}{close}</div>",
    "<div style='position:relative'>{open}{close}<p style='position:absolute;inset:0;margin:0'></p></div>",
    "<!-- {open}{close} -->",
]
ACTIONS = [("click",), ("hover",), ("fill", "a"), ("check",), ("select_option", "a"), ("press", "a"), ("focus",)]


def test_an_absent_hidden_or_disabled_target(bench_for):
    bench = bench_for({})

    @examples(4)
    @given(st.lists(st.tuples(st.sampled_from(TARGETS), st.sampled_from(OBSTACLES)), min_size=6, max_size=6), st.data())
    def check(targets, data):
        bench.site.pages["/"] = "<!doctype html>" + "".join(
            obstacle.format(open=f"{target.partition('{}')[0]} id=t{number}", close=target.partition("{}")[2])
            for number, (target, obstacle) in enumerate(targets)
        )
        bench.record([])
        actions = data.draw(st.lists(st.sampled_from(ACTIONS), min_size=6, max_size=6))
        moves = [Move(method, f"#t{number}", tuple(rest)) for number, (method, *rest) in enumerate(actions)]
        refused = [move for move in moves if ABSENT_TARGET in bench.replay([move]).inferences]
        assert not bench.compare(refused).gap
        assert all(bench.is_gap_without_inference([move]) for move in refused)

    check()
    assert bench.confirmed[ABSENT_TARGET] >= 3


def test_a_target_that_may_yet_come_is_a_gap_until_the_wait_is_recorded(bench_for):
    late = "<button onclick='setTimeout(() => done.hidden = false, 1500)'>Go</button><a id=done href=#x hidden>Done</a>"
    bench = bench_for({"/": late.replace("1500", "25000")})
    bench.record([click("button")])
    assert "pending" in bench.replay([click("button"), click("#done")]).gap.detail
    bench.site.pages["/"] = late
    bench.record([click("button"), click("#done")])
    replayed = bench.compare([click("button"), click("text=Done"), click("#never")], reads=lambda page: page.url[-2:])
    assert [answer[:2] for answer in replayed.answers[1:]] == [(None, "#x"), (TIMED_OUT, "#x")]


class ListSite:
    """A list that grows, and a job that is done the third time that it is asked about."""

    LINKS = "<!doctype html><a href=/>Home</a> <a href=/list>List</a> <a href=/job>Job</a>"

    def __init__(self):
        self.pages = {"/": self.LINKS, "/list": self.show, "POST /list": self.add, "/job": self.job}
        self.reset()

    def reset(self):
        self.items, self.asked = ["tea"], 0

    def show(self, _):
        items = "".join(f"<li>{item}" for item in self.items)
        return f"{self.LINKS}<ul>{items}</ul><form method=post><input name=item><button>Add</button></form>"

    def add(self, request):
        self.items.append(request.form.get("item", ""))
        return redirect("/list")

    def job(self, _):
        self.asked += 1
        return f"{self.LINKS}<h1>{'done' if self.asked >= 3 else 'running'}</h1>"


PARTS = [
    "<p class=note> Two\n <b>words</b><span hidden>unseen</span></p>",
    "<p class=note style='text-transform:uppercase'>loud<br>line</p>",
    "<label>Size <select><option>S<option selected value=m>M</select></label>",
    "<label><input type=checkbox checked disabled> Gift</label>",
    "<textarea readonly> kept\n lines</textarea>",
    "<table><tr><th>Price<td>18.00</table>",
    "<details><summary>More</summary><p>folded</details>",
]
SELECTORS = ["li", "li >> nth=-1", "ul", "p.note", "text=words", "role=checkbox", "select", "textarea", "[name=item]"]
SELECTORS += ["body", "tr", "details p", "label:has(input)", ":focus", "p:nth-child(", "//li[2]"]
READS = [(name,) for name in ("count", "all_inner_texts", "text_content", "inner_text", "inner_html", "input_value")]
READS += [(name,) for name in ("is_visible", "is_checked", "is_enabled", "aria_snapshot", "bounding_box")]
READS += [("get_attribute", "class")]


def test_reads_before_and_after_an_add(bench_for):
    site = ListSite()
    bench = bench_for(site.pages, site.reset)
    read = st.builds(lambda at, how: Move(how[0], at, how[1:]), st.sampled_from(SELECTORS), st.sampled_from(READS))
    some_reads = st.lists(read, min_size=5, max_size=5)
    add = [fill("[name=item]", "milk"), click("button")]

    @examples(4)
    @given(st.lists(st.sampled_from(PARTS), min_size=3, max_size=6), some_reads, some_reads)
    def check(parts, before, after):
        bench.site.pages["/list"] = lambda request: site.show(request) + "".join(parts)
        bench.record([goto("/list"), *add])
        walk = [goto("/list"), *before, add[0], *before[:2], add[1], *after, Move("count", "li")]
        replayed = bench.compare(walk, reads=lambda page: None)
        assert replayed.gap or replayed.answers[-1][0] == 2
        assert not bench.is_gap_without_inference([goto("/list"), *add])
        assert all(bench.is_gap_without_inference([goto("/list"), each]) for each in before)

    check()
    assert bench.confirmed[STORED_SCREEN] >= 4


def test_goto_and_reload(bench_for):
    site = ListSite()
    bench = bench_for(site.pages, site.reset)
    reload, add = Move("reload"), [fill("input", "milk"), click("button")]
    walks = [
        [click("text=List"), *add, click("text=Home"), click("text=List")],
        [click("text=Job"), reload, reload],
    ]
    bench.record(*walks)
    spare = [goto("/"), goto("/list"), goto("/job"), reload, Move("go_back"), click("text=Job"), click("text=Home")]

    @examples(8)
    @given(variations(walks, [*spare, *add]))
    @example([goto("/list"), reload, *add, reload, goto("/"), goto("/list")])
    @example([click("text=List"), add[0], reload])
    @example([click("text=Job"), goto("/"), click("text=Job"), goto("/"), click("text=Job")])
    @example([goto("/job"), goto("/job"), goto("/job"), reload])
    def check(walk):
        if LOADED_ELSEWHERE in bench.compare(walk).inferences:
            assert bench.is_gap_without_inference(walk)

    check()
    assert bench.confirmed[LOADED_ELSEWHERE] >= 3
    assert not bench.replay([goto("/list"), *add, goto("/list")]).gap
    assert "done" in bench.replay([goto("/job")] * 3).answers[-1][1][1]
    assert bench.replay([goto("/job")] * 4).gap.reason == "exhausted"
    assert bench.replay([click("text=List"), Move("go_back")]).gap.step == 2


FIELDS = {
    "plain": "<input {}>",
    "area": "<textarea {}></textarea>",
    "required": "<input {} required>",
    "short": "<input {} maxlength=4>",
    "mirrored": "<input {} oninput='nextSibling.textContent = value.length'><b>0</b>",
    "tidied": "<input {} onblur='value = value.toUpperCase()'>",
    "copied": "<input {} onchange='form.seen.value += name'>",
    "ticked": "<input {} placeholder=empty><i></i>",
}
FORM = """<!doctype html><style>i {{position: absolute; width: 20px; height: 20px}} i::before {{content: "-"}}
:not(:placeholder-shown) + i::before {{content: "+"}}</style>
<form method=post action=/send>{}<input type=hidden name=seen><button>Send</button></form>"""
FILLS = [fill("#f0", "Ann Lee"), fill("#f1", "Oslo"), fill("#f2", "blue")]
PARTIAL = [fill("#f0", "Ann"), fill("#f1", "sl"), fill("#f2", ""), fill("#f2", "red")]
TYPE_ON = Move("press", "#f2", ("s",))


def test_plain_fields(bench_for):
    bench = bench_for({"POST /send": lambda request: f"<p>{sorted(request.form.items())}"})
    walks = [[*FILLS, click("button")], [*FILLS, TYPE_ON]]
    others = variations(walks, FILLS + PARTIAL) | st.permutations(FILLS).map(lambda fills: [*fills, click("button")])
    kinds = st.just("plain") | st.sampled_from(sorted(FIELDS))

    @examples(3)
    @given(st.lists(kinds, min_size=3, max_size=3), st.lists(others, min_size=3, max_size=3))
    @example(["plain"] * 3, [[*FILLS[::-1], click("button")], [*FILLS[::-1], TYPE_ON], [PARTIAL[0], *walks[0]]])
    @example(["plain", "ticked", "copied"], [[*FILLS[::-1], click("button")], [FILLS[1], FILLS[0]]])
    def check(fields, tried):
        controls = (FIELDS[kind].format(f"id=f{number} name=f{number}") for number, kind in enumerate(fields))
        bench.site.pages["/"] = FORM.format("".join(controls))
        bench.record(*walks)
        for walk in tried:
            if PLAIN_FIELD in bench.compare(walk).inferences:
                assert bench.is_gap_without_inference(walk)

    check()
    assert bench.confirmed[PLAIN_FIELD] >= 3


def test_a_form_that_was_never_seen_has_no_picture_and_cannot_be_sent(bench_for):
    bench = bench_for({"/": FORM.format("<input id=f0 name=a><input id=f1 name=b>"), "POST /send": "Thanks"})
    bench.record([*FILLS[:2], click("button")])
    assert not bench.replay([FILLS[1], PARTIAL[0], FILLS[0], click("button")]).gap
    assert "no picture" in bench.replay([FILLS[1], Move("screenshot")]).gap.detail
    assert "never seen with these values" in bench.replay([PARTIAL[0], FILLS[1], click("button")]).gap.detail
