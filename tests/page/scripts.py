"""Ordinary Playwright code, for `differential` to run."""

# ruff: noqa: B015, B018
# The value of a bare expression is what gets compared.

import re

from tests.page.differential import script
from tests.support.site import Reply

SOON = 50

FORM = """<!doctype html><title>Form</title>
<label>Name <input id=name value=Ann></label> <label for=note>Note</label><textarea id=note></textarea>
<input id=age type=number placeholder=Age> <input id=off disabled> <input id=fixed readonly>
<label id=terms><input id=agree type=checkbox> Agree</label> <input id=yes type=radio checked>
<label id=styled><input id=under type=checkbox hidden> Styled</label>
<div id=fake role=checkbox aria-checked=true><b>Fake</b></div> <div id=rich contenteditable>old</div>
<select id=size><option value=s>Small<option value=m> Medium  size <option disabled>Huge</select>
<select id=tags multiple><option>a<option>b<option label=See>c</select>
<label>Photo <input id=file type=file></label>
<button disabled><span id=inside>Wait</span></button> <button hidden id=gone>Gone</button>
<div inert><button id=inert>Inert</button></div> <p id=log></p>
<script>onchange = event => log.append(event.target.id + ";")</script>"""


@script({"/": FORM})
async def forms(page, expect, url, folder):
    await page.get_by_label("Name").fill('Bo "B" >> é')
    await page.get_by_text("Note").fill("by its label")
    await page.locator("#note").press_sequentially("!?")
    await page.press("#note", "Backspace")
    [await page.input_value(field) for field in ("#name", "#note", "text=Note", "#size")]
    await page.locator("#name").clear()
    await page.fill("#rich", "new")
    await page.locator("#agree").check()
    await page.locator("#terms").check()
    await page.locator("#terms").uncheck()
    await page.set_checked("#styled", True)
    [await page.is_checked(box) for box in ("#agree", "#under", "#styled", "#fake b", "#yes")]
    await page.select_option("#size", "Medium size")
    await page.select_option("#size", ["m", "s"])
    await page.locator("#tags").select_option(label="See", index=0)
    await expect(page.locator("#tags")).to_have_values(["a", re.compile("c")])
    await page.locator("#tags").select_option([])
    await page.get_by_text("Photo").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
    await page.input_value("#file")
    await page.inner_text("#log"), await page.inner_text("#rich")
    [await page.is_editable(field) for field in ("#name", "#off", "#fixed", "#rich", "#terms")]
    [await page.is_enabled(each) for each in ("#off", "#inside", "#log")]
    await page.locator("#log").fill("x")  # raises
    await page.locator("#agree").fill("x")  # raises
    await page.locator("#size").fill("x")  # raises
    await page.locator("#age").fill("ten")  # raises
    await page.locator("#name").fill(10)  # raises
    await page.locator("#off").fill("x", timeout=SOON)  # raises
    await page.fill("#fixed", "x", timeout=SOON)  # raises
    await page.locator("#inside").click(timeout=SOON)  # raises
    await page.locator("#gone").hover(timeout=SOON)  # raises
    await page.locator("#inert").click(timeout=SOON)  # raises
    await page.click("#absent", timeout=SOON)  # raises
    await page.locator("input").click()  # raises
    await page.click("input", strict=True)  # raises
    await page.locator("a[").click()  # raises
    await page.locator("#yes").uncheck()  # raises
    await page.locator("#name").check()  # raises
    await page.select_option("#size", "Huge", timeout=SOON)  # raises
    await page.select_option("#size", "none", timeout=SOON)  # raises
    await page.select_option("#name", "x")  # raises
    await page.set_input_files("#file", [{"name": "a", "mimeType": "a/b", "buffer": b""}] * 2)  # raises
    await page.input_value("#log")  # raises
    await page.is_editable("#log")  # raises
    await page.locator("#name").press("Return")  # raises
    page.set_default_timeout(SOON)
    await page.locator("#absent").inner_text()  # raises


TRIALS = """<button id=free>Free</button> <button id=off disabled>Off</button> <input id=box type=checkbox>
<p style="position: relative"><button id=under>Under</button><b style="position: absolute; inset: 0"></b></p>
<p id=log></p><button id=far style="margin-top: 3000px">Far</button>
<script>onclick = event => log.append(event.target.id)</script>"""


@script({"/": TRIALS})
async def trials(page, expect, url, folder):
    await page.click("#free", trial=True)
    await page.check("#box", trial=True)
    await page.hover("#off", trial=True)
    await page.click("#off", trial=True, timeout=SOON)  # raises
    await page.click("#under", trial=True, timeout=4 * SOON)  # raises
    await page.locator("#far").click(trial=True)
    await expect(page.locator("#far")).to_be_in_viewport()
    await page.inner_text("#log"), await page.is_checked("#box")


LIST = """<!doctype html><title> A  list </title><h1 class="big red" title='Say "hi" \\ >> go'>Fruit <i>list</i></h1>
<ul><li data-testid=one>Apple <button>Buy</button><li>Pear's "best" >> 2 <a href=/pear>More</a><li hidden>Fig</ul>
<img alt=Logo width=10 height=10> <input placeholder=Search value=x> <p id=empty> </p><span id=point></span>
<button aria-expanded=false aria-describedby=tip>Menu</button><p id=tip style="color:red">Opens it<script>0</script></p>
<svg viewBox="0 0 1 1" width=9 height=9><text>t</text></svg><input type=checkbox id=box>
<div style="height:40px;overflow:auto"><div style="height:60px"></div><p id=clipped>Clipped</p></div>
<div id=blue style="width:40.5px;height:30px;background:blue"></div>
<div id=far style="margin-top:900px;width:50px;height:20px;background:lime"></div>"""


@script({"/": LIST})
async def reads(page, expect, url, folder):
    items = page.get_by_role("listitem")
    await page.title(), page.url, page.viewport_size
    await items.count(), await items.all_inner_texts(), await page.locator("li").all_text_contents()
    [await item.inner_html() for item in await items.all()]
    await page.text_content("li"), await items.last.text_content(), await page.locator("li").nth(2).is_hidden()
    await page.get_by_text('Pear\'s "best" >> 2').count(), await page.get_by_text("apple", exact=True).count()
    await page.get_by_text(re.compile("""'S "best" >> \\d""", re.I)).count()
    await page.get_by_title('Say "hi" \\ >> go', exact=True).get_attribute("CLASS")
    await page.get_by_role("heading", name=re.compile("^Fruit"), level=1).get_attribute("id")
    await page.get_by_role("button", expanded=False, description="opens").inner_text()
    await page.get_by_alt_text("logo").count(), await page.get_by_placeholder("Sea").input_value()
    await page.locator("ul").get_by_test_id("one").get_by_role("button").inner_text()
    await items.filter(has=page.get_by_role("link")).filter(has_not_text="Apple").count()
    await page.locator("li", has_text="p", has_not=page.locator("a")).all_inner_texts()
    await page.locator("li").visible.count(), await page.locator("li").filter(visible=False).count()
    await items.or_(page.locator("h1")).count(), await items.and_(page.get_by_test_id("one")).count()
    await page.locator("button").within(items).count(), page.locator("a").describe('the "link"').description
    await page.get_attribute("svg", "viewBox"), await page.get_attribute("svg", "viewbox")
    [await page.locator(each).bounding_box() for each in ("#blue", "li[hidden]", "#point")]
    await page.is_visible("#absent"), await page.is_visible("li"), await page.is_hidden("#empty")
    await page.aria_snapshot(), await page.locator("ul").aria_snapshot(depth=1)
    ref = re.search(r'"Menu".*?ref=(\w+)', await page.aria_snapshot(mode="ai"))[1]
    await page.get_by_ref(ref).inner_text()
    (await page.content()).partition("<html>")[2]
    await page.evaluate("([a, b]) => ({ sum: a + b })", [1, 2]), await page.locator("h1").evaluate("e => e.tagName")
    await items.evaluate_all("(all, n) => all.length * n", 2), await page.eval_on_selector("li", "e => e.localName")
    await page.screenshot()
    await page.screenshot(type="jpeg", clip={"x": 600, "y": 10, "width": 100, "height": 30})
    await page.locator("#blue").screenshot(path=folder / "new" / "blue.jpg")
    (folder / "new" / "blue.jpg").read_bytes()
    await page.screenshot(full_page=True)
    await page.locator("#far").screenshot()
    await page.screenshot(clip={"x": 5000, "y": 0, "width": 1, "height": 1})  # raises
    await page.screenshot(quality=50)  # raises
    await page.eval_on_selector("#absent", "e => e")  # raises
    await page.evaluate("() => { throw new Error('no') }")  # raises
    await page.inner_text("svg")  # raises
    await items.is_visible()  # raises
    await page.locator("#absent").aria_snapshot(mode="ai")  # raises
    await items.wait_for(state="hidden")  # raises
    await page.locator("li:nope").count()  # raises
    await page.locator("h1").wait_for(state="gone")  # raises


@script({"/": LIST})
async def assertions(page, expect, url, folder):
    items, heading, absent = page.locator("li"), page.locator("h1"), page.locator("#absent")
    await expect(page).to_have_title("A list")
    await expect(page).to_have_url(url.upper() + "/", ignore_case=True)
    await expect(page).not_to_have_url(re.compile("pear"))
    await expect(heading).to_have_text(" Fruit  list")
    await expect(heading).to_contain_text(re.compile("FRUIT"), ignore_case=True)
    await expect(page.locator("#tip")).to_have_text("Opens it")
    await expect(items).to_have_text(["Apple Buy", re.compile("More$"), "Fig"])
    await expect(items).to_contain_text(["Apple", "Fig"])
    await expect(items).not_to_contain_text(["Fig", "Apple"])
    await expect(absent).to_have_text([])
    await expect(items).to_have_count(3)
    await expect(heading).to_have_class("big red")
    await expect(heading).to_contain_class("red big")
    await expect(heading).not_to_have_class("big")
    await expect(heading).to_have_attribute("title")
    await expect(heading).not_to_have_attribute("id", "")
    await expect(heading).to_have_role("heading")
    await expect(heading).to_have_accessible_name("Fruit list")
    await expect(page.get_by_text("Menu")).to_have_accessible_description("Opens it")
    await expect(page.locator("#tip")).to_have_css("color", "rgb(255, 0, 0)")
    await expect(page.locator("#blue")).to_have_css("height", "30px")
    await expect(page.locator("#box")).to_have_js_property("checked", False)
    await expect(page.locator("#box")).to_have_id("box")
    await expect(page.locator("#box")).to_be_checked(checked=False)
    await expect(page.locator("#box")).to_be_checked(indeterminate=True, timeout=SOON)  # raises
    await expect(page.locator("#empty")).to_be_empty()
    await expect(page.get_by_placeholder("Search")).to_have_value("x")
    await expect(page.get_by_placeholder("Search")).to_be_editable()
    await expect(page.locator("body")).to_be_focused()
    await page.focus("#box")
    await expect(page.locator("#box")).to_be_focused()
    await expect(page.locator("body")).not_to_be_focused()
    await expect(heading).to_be_in_viewport(ratio=1)
    await expect(page.locator("#far")).not_to_be_in_viewport()
    await expect(page.locator("#clipped")).not_to_be_in_viewport()
    await expect(absent).to_be_hidden()
    await expect(absent).not_to_be_visible()
    await expect(absent).to_be_attached(attached=False)
    await expect(absent).not_to_be_in_viewport()
    await expect(items.last).to_be_attached()
    await expect(page).to_match_aria_snapshot('- heading /Fruit/ [level=1]\n- button "Menu" [expanded=false]')
    await expect(page).to_match_aria_snapshot("- listitem:\n  - text: /Pear/\n  - link:\n    - /url: /pear")
    await expect(page).not_to_match_aria_snapshot('- button "Buy" [expanded=false]')
    await expect(page).not_to_match_aria_snapshot("- list\n- heading")
    await expect(page.locator("ul")).not_to_match_aria_snapshot("- list:\n  - /children: equal\n  - listitem")
    await expect(page.locator("ul")).to_match_aria_snapshot(await page.locator("ul").aria_snapshot())
    await expect(heading).to_have_text("Fruit", timeout=SOON)  # raises
    await expect(heading, "my own words").not_to_be_visible(timeout=SOON)  # raises
    await expect(heading).to_be_disabled(timeout=SOON)  # raises
    await expect(absent).not_to_have_text("x", timeout=SOON)  # raises
    await expect(absent).not_to_be_enabled(timeout=SOON)  # raises
    await expect(absent).not_to_be_hidden(timeout=SOON)  # raises
    await expect(items).to_have_text(["Apple Buy"], timeout=SOON)  # raises
    await expect(items).not_to_have_count(3, timeout=SOON)  # raises
    await expect(page).to_have_title("list", timeout=SOON)  # raises
    await expect(items).to_be_visible()  # raises
    await expect(heading).not_to_match_aria_snapshot("- heading [tall]")  # raises
    await expect(heading).not_to_be_checked()  # raises
    await expect(heading).to_have_value("")  # raises


JOURNEY = {
    "/": """<title>Home</title><a href=/next?a=1>Next</a> <a href=#part>Part</a> <a href=/next target=_blank>Tab</a>
        <a href=/report download>Report</a> <label>Attach <input type=file multiple></label>
        <button onclick="said.textContent = prompt('Name?', 'Ann')">Ask</button><p id=said></p>
        <button onclick="setTimeout(() => said.textContent = 'Late', 700)">Start</button>""",
    "/next": "<title>Next</title><h1>Next page</h1>",
    "/report": Reply("a,b", headers={"Content-Disposition": "attachment; filename=r.csv"}, content_type="text/csv"),
}


@script(JOURNEY)
async def navigation(page, expect, url, folder):
    async with page.expect_navigation() as navigated:
        await page.get_by_text("Next").click()
    response = await navigated.value
    response.status, response.ok, response.url, page.url
    async with page.expect_navigation(url="**/last", timeout=SOON):
        await page.reload()  # raises
    await page.wait_for_url(url + "/{next,last}*")
    await page.wait_for_url(lambda address: "a=1" in address)
    await page.wait_for_url("**/next", timeout=SOON)  # raises
    await page.wait_for_load_state("domcontentloaded")
    await page.go_back() is None
    async with page.expect_navigation() as navigated:
        await page.get_by_text("Part").click()
    await navigated.value, page.url
    await page.get_by_text("Start").click()
    await expect(page.locator("#said")).to_have_text("Late")
    await (await page.wait_for_function("() => said.textContent")).json_value()
    await page.wait_for_function("() => false", timeout=SOON)  # raises
    await page.wait_for_selector("#said", state="hidden", timeout=SOON)  # raises
    await page.wait_for_selector("#absent", state="detached")
    response = await page.goto(url + "/missing#x")
    response.status, response.ok, response.url


@script(JOURNEY)
async def events(page, expect, url, folder):
    asked = []

    async def answer(dialog):
        asked.append((dialog.type, dialog.message, dialog.default_value, dialog.page is page))
        await dialog.accept("Bo")

    page.once("dialog", answer)
    async with page.expect_event("dialog") as opened:
        await page.get_by_text("Ask").click()
    (await opened.value).message
    asked, await page.inner_text("#said")
    await page.get_by_text("Ask").click()
    len(asked), await page.inner_text("#said")
    async with page.expect_download(lambda download: download.url.endswith("report")) as started:
        await page.get_by_text("Report").click()
    download = await started.value
    await download.save_as(folder / "saved" / "r.csv")
    download.suggested_filename, (await download.path()).read_text(), (folder / "saved" / "r.csv").read_text()
    async with page.expect_download(timeout=SOON):
        pass  # raises
    async with page.expect_file_chooser() as choosing:
        await page.get_by_text("Attach").click()
    chooser = await choosing.value
    await chooser.set_files(folder / "saved" / "r.csv")
    chooser.is_multiple(), await page.input_value("input")
    async with page.expect_popup() as opened:
        await page.get_by_text("Tab").click()
    popup = await opened.value
    await popup.wait_for_load_state()
    await expect(popup).to_have_title("Next")
    await expect(popup.locator("h1")).not_to_be_visible(timeout=SOON)  # raises
    await popup.inner_text("h1"), await page.title(), popup.url, page.url, await popup.opener() is page
    page.context.pages == [page, popup], type(popup) is type(page)
    await popup.close()
    popup.is_closed(), len(page.context.pages), await page.title()
    await popup.title()  # raises
    second = await page.context.new_page()
    second.url, await second.opener(), len(page.context.pages)


WIDGETS = {
    "/": """<style>div { width: 90px; height: 40px } #pad:hover { color: red }</style>
        <div id=pad>Pad</div><div id=card draggable=true>Card</div>
        <div id=bin ondragover="return false" ondrop="this.append(' full')">Bin</div><input><p id=log></p>
        <script>
        for (const type of ["dblclick", "contextmenu", "mouseup", "ping"])
          pad.addEventListener(type, e => log.append(`${type} ${e.clientX},${e.clientY} ${e.shiftKey};`))
        </script>""",
}


@script(WIDGETS)
async def pointer_and_keys(page, expect, url, folder):
    await page.locator("#pad").dblclick(position={"x": 5, "y": 6})
    await expect(page.locator("#pad")).to_have_css("color", "rgb(255, 0, 0)")
    await page.click("#pad", button="right", modifiers=["Shift"])
    await page.mouse.down()
    await page.mouse.up()
    await page.mouse.click(20, 30)
    await page.dispatch_event("#pad", "ping")
    await page.locator("#card").drag_to(page.locator("#bin"))
    await page.focus("input")
    await page.keyboard.type("ab")
    await page.keyboard.press("ArrowLeft")
    await page.keyboard.insert_text("é")
    await page.inner_text("#log"), await page.inner_text("#bin"), await page.input_value("input")
    await page.set_viewport_size({"width": 500, "height": 400})
    page.viewport_size


NESTED = {
    "/": """<ul><li>A <button onclick="parentNode.remove()">x</button>
        <li>B <button onclick="parentNode.remove()">x</button>
        <li>C <button onclick="parentNode.remove()">x</button></ul><b onclick="this.textContent++">0</b>
        <iframe name=inner src=/inner></iframe><iframe id=ghost style="visibility:hidden" srcdoc="<p>Ghost"></iframe>
        <dialog><button onclick="parentNode.close()">Dismiss</button></dialog>
        <u onclick="document.querySelector('dialog').showModal()">Open</u>""",
    "/inner": "<title>Inner</title><input><button onclick='this.append(1)'>In</button>",
}


@script(NESTED)
async def handles_and_frames(page, expect, url, folder):
    rows, buttons = await page.query_selector_all("li"), await page.query_selector_all("li button")
    await page.query_selector("#absent")
    await buttons[0].click()
    await rows[1].inner_text(), await rows[0].is_visible(), await rows[0].wait_for_element_state("hidden")
    await buttons[1].click()
    await page.inner_text("ul"), await (await rows[2].query_selector("button")).text_content()
    await buttons[0].click()  # raises
    counter = await page.wait_for_selector("b")
    await counter.click()
    await counter.text_content(), await counter.owner_frame() is page.main_frame
    await page.frame_locator("[name=inner]").get_by_role("textbox").fill("deep")
    frame = page.frame("inner")
    await frame.locator("input").blur()
    await expect(frame.locator("body")).to_be_focused()
    await frame.click("button")
    await frame.input_value("input"), await frame.title(), frame.url, await frame.evaluate("n => document.title + n", 1)
    await page.locator("iframe").first.content_frame.locator("button").inner_text()
    await page.frame_locator().get_by_text("In1").count()
    [each.name for each in page.frames], frame.parent_frame is page.main_frame, page.frame(url="**/inner") is frame
    await (await frame.frame_element()).content_frame() is frame
    await page.frame_locator("#ghost").locator("p").is_visible()
    await page.frame_locator("iframe").locator("p").click()  # raises
    page.locator("li").filter(has=frame.locator("p"))  # raises

    async def dismiss(button):
        await button.click()

    await page.add_locator_handler(page.get_by_text("Dismiss"), dismiss)
    await page.click("u")
    await page.click("b")
    await page.inner_text("b")
    await page.reload() is None
    await counter.text_content()  # raises
    frame.is_detached(), await counter.is_visible()
