"""Notes and advice are written for the terminal, and shown on the page too."""

from npemu.render.html import _environment


def test_options_and_commands_are_marked_and_the_rest_stays_text():
    shown = _environment().from_string("{{ text | whole_options }}").render(text="<b> `npemu tune` --rate")
    assert shown == '&lt;b&gt; <code>npemu tune</code> <span class="option">--rate</span>'
