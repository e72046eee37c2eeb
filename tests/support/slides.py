"""Walk a lesson's slides in real JupyterLab, and measure each as the back row sees it."""

NOTEBOOK = "window.jupyterapp.shell.currentWidget.content"
SCREEN = {"width": 1280, "height": 720}

# Every visible text under these nodes: its size, and its contrast with what is behind it.
_TEXTS = """nodes => {
    const paint = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const light = colours => {
        for (const [colour, alpha] of colours) {
            paint.fillStyle = colour, paint.globalAlpha = alpha;
            paint.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(
            c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const found = [], seen = new Set(), ratios = new Map();
    for (const node of nodes) {
        const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
        for (let text; text = walker.nextNode();) {
            const element = text.parentElement;
            if (seen.has(element) || !text.data.trim() || !element.checkVisibility()) continue;
            seen.add(element);
            const style = getComputedStyle(element), behind = [];
            let alpha = 1;
            for (let each = element; each; each = each.parentElement) {
                const own = getComputedStyle(each);
                behind.unshift([own.backgroundColor, 1]);
                if (node !== each && node.contains(each)) alpha *= own.opacity;
            }
            behind.unshift(['white', 1]);
            const key = JSON.stringify([behind, style.color, alpha]);
            if (!ratios.has(key)) ratios.set(key, light([...behind, [style.color, alpha]]) / light(behind));
            const ratio = ratios.get(key);
            found.push({text: text.data.trim().slice(0, 40), size: parseFloat(style.fontSize),
                        isCode: /mono/i.test(style.fontFamily), contrast: Math.max(ratio, 1 / ratio)});
        }
    }
    return found;
}"""

_SLIDE = f"""() => {{
    const cells = {NOTEBOOK}.widgets.filter(cell => cell.hasClass('jp-deck-mod-onscreen'));
    const parts = '.jp-Cell-inputWrapper, .jp-Cell-outputWrapper';
    return {{
        texts: ({_TEXTS})(cells.map(cell => cell.node)),
        cells: cells.map(cell => {{
            const [input, output] = cell.node.querySelectorAll(parts), box = cell.node.getBoundingClientRect();
            const wide = [...cell.node.querySelectorAll('.cm-scroller, .jp-MarkdownOutput, .jp-MarkdownOutput pre')];
            return {{
                number: {NOTEBOOK}.widgets.indexOf(cell), top: box.top, bottom: box.bottom, right: box.right,
                height: box.height, input: input.getBoundingClientRect().height,
                output: output?.scrollHeight ?? 0, shown: output?.clientHeight ?? 0,
                hasChart: !!output?.querySelector('img'),
                isTooWide: wide.some(each => each.scrollWidth > each.clientWidth + 1),
            }};
        }}),
    }};
}}"""
_READY = f"""at => {{
    const cells = {NOTEBOOK}.widgets.filter(cell => cell.hasClass('jp-deck-mod-onscreen'));
    return cells.includes({NOTEBOOK}.widgets[at]) && cells.every(cell => cell.hasClass('jp-deck-mod-visible')
        && cell.node.innerText.trim() + cell.node.querySelectorAll('img').length !== '0'
        && [...cell.node.querySelectorAll('img')].every(image => image.naturalWidth));
}}"""


def open_lab(page, lab):
    page.set_viewport_size(SCREEN)
    page.goto(f"{lab.url}/lab?reset&token={lab.token}")
    page.locator(".jp-Launcher").wait_for()


def start_show(page, lesson):
    """Present a lesson's saved outputs, which needs no kernel."""
    opening = {"path": lesson, "kernelPreference": {"shouldStart": False, "canStart": False}}
    page.evaluate("how => void window.jupyterapp.commands.execute('docmanager:open', how)", opening)
    page.locator(".jp-Cell h1").wait_for()
    page.locator('.jp-NotebookPanel [data-command^="deck:"]').click()
    page.locator(".jp-Deck .jp-Cell.jp-mod-active h1").click(position={"x": 5, "y": 5})


def end_show(page):
    page.evaluate("() => window.jupyterapp.commands.execute('deck:stop')")
    page.evaluate("() => window.jupyterapp.shell.currentWidget.dispose()")


def use_theme(page, name):
    page.evaluate("theme => window.jupyterapp.commands.execute('apputils:change-theme', {theme})", f"JupyterLab {name}")
    page.wait_for_function(f"() => document.body.dataset.jpThemeName === 'JupyterLab {name}'")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def last_cells(cells):
    """The number of each slide's last cell."""
    starts = [n for n, cell in enumerate(cells) if cell["metadata"].get("slideshow", {}).get("slide_type") == "slide"]
    return [start - 1 for start in [*starts, len(cells)] if start]


def measure(page, last):
    """Show the slide that ends with this cell, whole."""
    page.evaluate(f"at => {{ {NOTEBOOK}.activeCellIndex = at }}", last)
    page.wait_for_function(_READY, arg=last, timeout=30_000)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(_SLIDE)


def faults(slide, least_output=120):
    """An output other than a chart may be folded, if `least_output` pixels of it show."""
    found = []
    for text in slide["texts"]:
        if text["size"] < (20 if text["isCode"] else 24):
            found.append(f"{text['size']} px: {text['text']}")
        if text["contrast"] < 4.5:
            found.append(f"contrast {text['contrast']:.1f}: {text['text']}")
    for cell in slide["cells"]:
        is_outside = cell["top"] < 0 or cell["bottom"] > SCREEN["height"] or cell["right"] > SCREEN["width"]
        if is_outside or cell["isTooWide"] or cell["input"] > cell["height"] + 1:
            found.append(f"cell {cell['number']} is cut off")
        if cell["shown"] < (cell["output"] if cell["hasChart"] else min(cell["output"], least_output)) - 1:
            found.append(f"cell {cell['number']} shows {cell['shown']} px of its output")
    return found


def lasting_faults(page, last):
    """A busy browser may be caught half-way through laying a slide out, so a faulty slide gets a second look."""
    if not faults(measure(page, last)):
        return []
    page.wait_for_timeout(3000)
    return faults(measure(page, last))
