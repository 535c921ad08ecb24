"""The map's page, driven in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from common import planted
from playwright.sync_api import expect, sync_playwright

import tne

MARKUP = '</script><img src=x onerror="window.hacked=1"><!--'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def graph():
    return planted()


@pytest.fixture
def embedding(graph):
    return tne.embed(graph, dim=8)


@pytest.fixture
def page(browser, graph, embedding):
    names = {node: f"Page {node}" for node in graph} | {7: MARKUP, 8: "São Paulo"}
    labels = {node: ["<b>red</b>", "green", "blue"][group] for node, group in graph.nodes(data="group")}
    embedding.plot("map.html", labels=labels, names=names, graph=graph, title=MARKUP)
    page, faults = browser.new_page(viewport={"width": 1000, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    page.goto(Path("map.html").resolve().as_uri())
    expect(page.locator("#map")).to_have_attribute("data-in-sight", "90")
    yield page
    assert not faults and not page.evaluate("window.hacked") and page.locator("img").count() == 0


def middle(page):
    box = page.locator("#map").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_search_hover_and_click_show_names_as_text(page, graph, embedding):
    assert page.title() == MARKUP
    page.fill("#search", "onerror")
    page.click("#results button")
    expect(page.locator("#chosen h2")).to_have_text(MARKUP)
    assert page.locator("#edges button").count() == graph.degree(7)
    listed = [
        text.split(" ·")[0] for text in page.eval_on_selector_all("#nearest button", "all => all.map(b => b.title)")
    ]
    assert listed == [str(node) for node in embedding.similar(7)["node"]]

    page.press("#map", "Escape")
    expect(page.locator("#chosen")).to_be_empty()
    page.mouse.move(*middle(page))
    expect(page.locator("#tip")).to_have_text(f"{MARKUP}7 · <b>red</b>")
    page.mouse.click(*middle(page))
    expect(page.locator("#chosen h2")).to_have_text(MARKUP)


def test_dragging_scrolling_and_the_key_change_what_is_in_sight(page):
    canvas, (x, y) = page.locator("#map"), middle(page)
    page.get_by_label("<b>red</b>").uncheck()
    expect(canvas).to_have_attribute("data-in-sight", "60")
    page.get_by_text("Show all").click()
    for move in [
        lambda: page.mouse.wheel(0, -900),
        lambda: (page.mouse.down(), page.mouse.move(0, 0), page.mouse.up()),
    ]:
        page.click("#zoom-all")
        expect(canvas).to_have_attribute("data-in-sight", "90")
        page.mouse.move(x, y)
        move()
        expect(canvas).not_to_have_attribute("data-in-sight", "90")


def test_the_keyboard_alone_does_it_all(page):
    canvas = page.locator("#map")
    page.keyboard.press("Tab")
    for key in ["+", "ArrowLeft"]:
        for _ in range(8):
            page.keyboard.press(key)
        expect(canvas).not_to_have_attribute("data-in-sight", "90")
        page.keyboard.press("0")
        expect(canvas).to_have_attribute("data-in-sight", "90")
    page.keyboard.press("/")
    page.keyboard.type("sao paulo\n")
    expect(page.locator("#chosen h2")).to_have_text("São Paulo")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#chosen h2")).not_to_have_text("São Paulo")


def test_a_narrow_screen_has_the_panel_beneath_the_map(page):
    page.set_viewport_size({"width": 360, "height": 640})
    canvas, panel = (page.locator(part).bounding_box() for part in ["#map", "aside"])
    assert canvas["width"] == panel["width"] == page.evaluate("document.documentElement.scrollWidth") == 360
    assert panel["y"] >= canvas["height"] > 300
    expect(page.locator("#map")).to_have_attribute("data-in-sight", "90")


def test_a_notebook_shows_a_large_map_with_a_scale(browser):
    graph, labels = tne.generate(nodes=6000, edges=20_000)
    page = browser.new_page()
    page.set_content(tne.embed(graph, dim=16).plot(values=labels)._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#map")).to_have_attribute("data-in-sight", "6000")
    expect(frame.locator("#key h2")).to_have_text("label, by quartile")
