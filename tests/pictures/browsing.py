"""What the tests of pages do in the browser."""


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def current_line(page):
    return page.inner_text("#files .current:visible code").strip()
