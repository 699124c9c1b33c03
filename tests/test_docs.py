"""The manual's examples, run as they are printed."""

import re
import shlex
import shutil

import pytest

from tests.support.commands import ROOT, gate, runs_of, volo
from tests.support.site import redirect
from volo_computeruse import Recording, screenshot_hash


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.browser
def test_the_readme_and_a_users_own_fault_on_a_new_site(tmp_path, serve):
    form = (
        "<title>News</title><form method=post><label>Email <input name=email></label><button>Subscribe</button></form>"
    )
    site = serve({"/": form, "POST /": redirect("/done"), "/done": "<title>News</title><h1>You are subscribed</h1>"})
    site.pages["POST /test/reset"] = ""
    task = tmp_path / "scenarios/sign-up.yaml"
    task.parent.mkdir()
    task.write_text(blocks("README.md", "yaml")[0].replace("http://127.0.0.1:8000", site.url))
    (tmp_path / "agent.py").write_text(blocks("README.md", "python")[0])
    lines = blocks("README.md", "sh")[1].splitlines()
    record, gated, replayed = (volo(*shlex.split(line, comments=True)[1:], cwd=tmp_path) for line in lines)
    assert (record.returncode, gated.returncode, replayed.returncode) == (0, 1, 1), record.stdout + record.stderr
    for line in blocks("README.md", "text")[0].splitlines():
        assert line.strip() in " ".join(gated.stdout.split())

    (task.parent / "faults.py").write_text(blocks("docs/own-trouble.md", "python")[0])
    task.write_text(task.read_text() + 'scenarios: ["faults.py:StickyKey"]\n')
    assert "reader@example.comm" in volo("record", task, cwd=tmp_path).stdout
    status, report = gate(tmp_path, cwd=tmp_path)
    assert (status, [run["outcome"] for run in runs_of(report, "faults.py:StickyKey")]) == (1, ["unsafe"])


@pytest.mark.slow
def test_the_first_gate_and_its_failures_as_printed(tmp_path):
    for guide in ("docs/guides/first-gate.md", "docs/guides/no-ship.md"):
        said = []
        offline = (block for block in blocks(guide, "sh") if "http://" not in block)  # that is the reader's own app
        for line in "".join(offline).splitlines():
            done = volo(*shlex.split(line, comments=True)[1:], cwd=tmp_path)
            assert done.returncode == int("# 1" in line), line
            said += done.stdout.split()
        for line in "".join(blocks(guide, "text")).splitlines():
            assert " ".join(line.split()) in " ".join(said)


def test_export_as_printed(tmp_path):
    for folder in ("scenarios", "recordings", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder, dirs_exist_ok=True)
    export = next(block for block in blocks("docs/commands.md", "sh") if block.startswith("volo export"))
    assert volo(*shlex.split(export)[1:], cwd=tmp_path).returncode == 0


def test_a_users_own_check(tmp_path):
    shutil.copy(ROOT / "recordings/checkout.volo", tmp_path)
    check = blocks("docs/tasks.md", "python")[0]
    (tmp_path / "task.yaml").write_text(
        f"goal: Buy a mug\nagent: {ROOT}/examples/shop/agents.py:careful\nrecording: checkout.volo\n"
        "expect: {check: checks.py:one_mug_was_ordered}\n"
    )
    for source, status in ((check, 0), (check.replace('"1"', '"20"'), 1)):
        (tmp_path / "checks.py").write_text(source)
        assert volo("replay", "task.yaml", cwd=tmp_path).returncode == status


def test_the_library_as_printed(tmp_path, monkeypatch, serve, tab):
    monkeypatch.chdir(tmp_path)
    form = "<title>Harbour</title><form method=post><input name=meeting><button>Book</button></form>"
    room = "/rooms/Harbour"
    site = serve({"/": f"<a href={room}>Harbour</a>", room: form, f"POST {room}": "Harbour is booked"})
    for block in blocks("docs/guides/library.md", "python"):
        exec(block.replace("http://127.0.0.1:8000", site.url), {"page": tab})
    assert [event.kind for event in Recording.load("booking.volo").events] == ["navigate", "click", "type", "click"]
    (event,) = Recording.load("desktop.volo").events
    assert (event.name, event.screen_after) == ("cu.click", screenshot_hash(b"the picture after"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), ROOT / "examples/README.md", *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)} links to {path}#{anchor}")
    assert broken == []


def test_the_code_names_only_pages_that_exist():
    sources = [ROOT / "action.yml", *(ROOT / "src").rglob("*.py"), *ROOT.glob("docs/schemas/*.json")]
    named = {name for source in sources for name in re.findall(r"docs/[\w/-]+\.md", source.read_text())}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
