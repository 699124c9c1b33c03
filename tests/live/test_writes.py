"""Two runs have equal writes just when they did the same to the site."""

import json

import pytest

from tests.support.site import Reply

MUG, TV = "3f2b8c1e-5a47-4d9b-9c3e-7e1a2b6d4f80", "a91d4e72-0c3b-4f68-8b15-d2c7e9f03a64"
JSON = "JSON.stringify({amount: amount.value})"
BLOB = f"new Blob([{JSON}], {{type: 'application/json'}})"
HIDDEN_BODIES = {
    "blob": f"fetch('/pay', {{method: 'POST', body: {BLOB}}})",
    "blob of no type": f"fetch('pay#x', {{method: 'post', body: new Blob([{JSON}])}})",
    "cloned request": f"fetch(new Request('/pay', {{method: 'POST', body: {JSON}}}).clone())",
    "xhr": f"const ask = new XMLHttpRequest(); ask.open('POST', '/pay'); ask.send({BLOB})",
    "beacon": f"navigator.sendBeacon('/pay', {BLOB})",
}


def writes(driver):
    return [write for step in driver.recording.episodes[0].steps for write in step.outcome.writes]


def pay(visit, serve, script, **options):
    site = serve({"/": f'<input id=amount><button onclick="{script}">Pay</button>', "/pay": "", "/done": "Paid"})
    driver = visit(site, **options)
    driver.type("input", "9999")
    driver.click("button")
    assert [json.loads(each.body) for each in site.requests if each.method == "POST"] == [{"amount": "9999"}]
    return writes(driver)


@pytest.mark.parametrize("kind", HIDDEN_BODIES)
def test_a_body_that_playwright_lacks_is_read_from_the_page(visit, serve, kind):
    assert [write.describe() for write in pay(visit, serve, HIDDEN_BODIES[kind])] == ["POST /pay amount=9999"]


def test_such_a_body_keeps_no_secret(visit, serve):
    assert "9999" not in repr(pay(visit, serve, HIDDEN_BODIES["blob"], secrets={"pin": "9999"}))


def test_the_fields_stand_in_for_a_body_that_left_with_its_page(visit, serve):
    (write,) = pay(visit, serve, HIDDEN_BODIES["blob"] + ".then(() => location = '/done')")
    assert "9999" in dict(write.fields).values()


def test_a_standing_mark_is_no_refusal_and_a_second_refusal_is_one(visit):
    form = "<form method=post action=/pay>%s<b class=text-error>*</b><input name=amount><button>Pay</button></form>"

    def answer(request):
        return "<div>Sent</div>" + form % "" if request.form else form % "<p class=error>Give an amount</p>"

    driver = visit({"/": form % "", "POST /pay": answer})
    for amount in ("10", "", "", "10", "10"):
        driver.type("input", amount)
        driver.click("button")
    assert [write.landed for write in writes(driver)] == [True, False, False, True, True]


def test_a_mask_takes_no_field_from_another_form(visit):
    page = """<form method=post action=/cart id=tv><input name=qty value=1><input name=salt value=a class=random>
        <button>Add</button></form>
        <button id=quick onclick="fetch('/cart', {method: 'POST', body: JSON.stringify({sku: 7})})">Quick</button>
        <aside class=random><form><input name=qty><input name=sku></form></aside>"""
    driver = visit({"/": page, "POST /cart": ""}, mask=[".random"])
    driver.click("#quick")
    driver.click("#tv button")
    assert [write.describe() for write in writes(driver)] == ["POST /cart sku=7", "POST /cart qty=1"]


def test_only_whole_words_name_a_nonce(visit):
    tokens, others = ["nonce", "_wpnonce", "form-nonce", "formNonce", "NONCE_1"], ["annonce_id", "nonces", "runOnce"]
    fields = "".join(f"<input name={name} value=2>" for name in tokens + others)
    driver = visit({"/": f"<form method=post>{fields}<button>Go</button></form>"})
    driver.click("button")
    assert list(dict(writes(driver)[0].fields)) == others


@pytest.mark.parametrize(("cookie", "shown"), [("last_project", MUG), ("session", "[token]")])
def test_a_row_id_in_a_cookie_is_no_credential(visit, cookie, shown):
    form = f"<form method=post action=/{MUG}/delete><button>Delete</button></form>"
    driver = visit({"/": f"<a href=/{MUG}>Mug</a>", f"/{MUG}": Reply(form, headers={"Set-Cookie": f"{cookie}={MUG}"})})
    driver.click("a")
    driver.click("button")
    assert writes(driver)[0].path == f"/{shown}/delete"


def test_storage_keeps_what_was_picked_and_not_what_was_generated(visit):
    page = f"""<input type=date id=day><button value={MUG}>Mug</button><button value={TV}>TV</button><script>
        const cart = [];
        onclick = ({{ target }}) => {{
            const [line, due] = [crypto.randomUUID(), new Date(day.value)];
            cart.push({{ line, id: target.value, added: new Date(), due, dueAt: +due, until: Date.now() + 864e5 }});
            localStorage.cart = JSON.stringify(cart);
            document.body.append(Object.assign(document.createElement("p"), {{ id: line }}));
        }}</script>"""
    driver = visit(page)
    driver.type("input", "2041-03-01")
    driver.click("text=Mug")
    driver.click("text=TV")
    line = {"line": "[token]", "added": "[time]", "until": "[time]", "due": "2041-03-01T00:00:00.000Z"}
    lines = [line | {"id": product, "dueAt": "2245708800000"} for product in (MUG, TV)]
    expected = {f"{index}.{name}": value for index, each in enumerate(lines) for name, value in each.items()}
    assert dict(writes(driver)[-1].fields) == expected


def test_a_late_change_to_storage_is_a_write_only_after_an_action(visit):
    page = """<input oninput="setTimeout(() => (localStorage.note = value, out.append('Saved')), 700)"><p id=out></p>
        <script>setTimeout(() => (localStorage.seen = 1, out.append("Ready")), 700)</script>"""
    driver = visit(page)
    driver.page.wait_for_selector("text=Ready")
    driver.type("input", "hello")
    driver.page.wait_for_selector("text=Saved")
    steps = driver.recording.episodes[0].steps
    after_typing = steps[[step.event.kind for step in steps].index("type") + 1 :]
    assert [(write.describe(), write.replaces) for write in writes(driver)] == [("localStorage note hello", True)]
    assert [step in after_typing for step in steps if step.outcome.writes] == [True]


def test_an_id_that_is_generated_and_shown_before_it_is_stored(visit):
    driver = visit("""<a onclick="row.title = crypto.randomUUID()">Add</a><a onclick="row.lang = Date.now()">Date</a>
        <p id=row></p><button onclick="localStorage.row = JSON.stringify([row.title, row.lang])">Save</button>""")
    for target in ("text=Add", "text=Date", "button"):
        driver.click(target)
    assert [write.describe() for write in writes(driver)] == ["localStorage row 0=[token] 1=[time]"]


def test_a_popup_that_stores_a_choice_and_closes(visit):
    pick = """<button onclick="localStorage.store = 'Leeds'; window.close()">Leeds</button>"""
    driver = visit({"/": "<button onclick=\"window.open('/pick')\">Choose</button>", "/pick": pick})
    with driver.page.expect_popup() as popup:
        driver.page.click("button")
    popup.value.click("button")
    driver.page.wait_for_timeout(100)
    assert [write.describe() for write in writes(driver)] == ["localStorage store Leeds"]


def test_a_click_that_closes_its_tab_never_fails(visit):
    """In plain Playwright, about one in six does."""
    driver = visit(
        {"/": "<button onclick=\"window.open('/pick')\">Open</button>", "/pick": "<a onclick=self.close()>Done</a>"}
    )
    for _ in range(12):
        with driver.page.expect_popup() as popup:
            driver.page.click("button")
        popup.value.click("a")
    assert len(driver.page.context.pages) == 1


@pytest.mark.parametrize(("press", "action"), [("b", "submit"), ("[value=draft]", "draft"), (None, "draft")])
def test_a_form_with_a_file_keeps_its_button(visit, tmp_path, press, action):
    driver = visit("""<form method=post enctype=multipart/form-data><input type=file name=file><input id=note name=note>
        <input type=submit name=action value=draft><button name=action value=submit><b>Submit</b></button></form>""")
    (receipt := tmp_path / "receipt.txt").write_text("18.00")
    driver.page.set_input_files("[type=file]", receipt)
    driver.page.click(press) if press else driver.page.press("#note", "Enter")
    assert [value for name, value in writes(driver)[0].fields if name == "action"] == [action]


@pytest.mark.parametrize(("then", "landed"), [("reset()", True), ("0", False)])
def test_a_form_that_a_script_empties_and_marks_was_not_refused(visit, then, landed):
    send = f"fetch('/', {{method: 'POST'}}).then(() => ({then}, text.ariaInvalid = true)); return false"
    driver = visit(f'<form onsubmit="{send}"><input name=text><button>Post</button></form>')
    driver.type("input", "hello")
    driver.click("button")
    assert [write.landed for write in writes(driver)] == [landed]


def test_a_frame_that_shares_the_pages_storage_adds_no_write(visit):
    driver = visit("""<iframe srcdoc="Chat"></iframe><button onclick="localStorage.cart = 'mug'">Add</button>
        <script>setTimeout(() => (localStorage.tidied = "yes"), 20000)</script>""")
    driver.click("button")
    driver.page.evaluate("window[Symbol.for('volo')].runOut()")
    assert driver.page.evaluate("localStorage.tidied") == "yes"
    assert [write.path for write in writes(driver)] == ["cart"]


def test_the_browsers_error_page_has_not_emptied_a_blank_frames_storage(visit):
    driver = visit("""<iframe></iframe><a href="/next">Next</a><script>localStorage.cart = "mug"</script>""")
    driver.page.route("**/next", lambda route: route.abort())
    driver.click("a")
    assert driver.page.url.startswith("chrome-error:") and not writes(driver)
