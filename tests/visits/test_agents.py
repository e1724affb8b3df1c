import pytest

from linklet.visits.bots import is_bot
from linklet.visits.classify import describe
from tests.visits.browsers import BROWSERS, CHROME

DESCRIPTIONS = {
    "Chrome": ("Chrome", "Windows", "desktop"),
    "Chrome on Android": ("Chrome", "Android", "phone"),
    "Edge": ("Edge", "Windows", "desktop"),
    "Safari": ("Safari", "macOS", "desktop"),
    "Safari on iPhone": ("Safari", "iOS", "phone"),
    "Firefox": ("Firefox", "Linux", "desktop"),
    "Firefox on Android": ("Firefox", "Android", "phone"),
    "Instagram on iPhone": ("Instagram", "iOS", "phone"),
    "Instagram on Android": ("Instagram", "Android", "phone"),
    "Facebook on iPhone": ("Facebook", "iOS", "phone"),
    "Facebook on Android": ("Facebook", "Android", "phone"),
    "Facebook as MetaIAB": ("Facebook", "Android", "phone"),
    "WeChat on iPhone": ("WeChat", "iOS", "phone"),
    "WeChat on Android": ("WeChat", "Android", "phone"),
}


@pytest.mark.parametrize("name", BROWSERS)
def test_a_browser_is_named_with_its_system_and_device(name):
    assert describe(BROWSERS[name]) == DESCRIPTIONS[name]


def test_tablets_are_told_from_phones():
    ipad = BROWSERS["Safari on iPhone"].replace("iPhone; CPU iPhone", "iPad; CPU")
    assert describe(ipad) == ("Safari", "iOS", "tablet")
    android = BROWSERS["Chrome on Android"].replace("Mobile ", "")
    assert describe(android) == ("Chrome", "Android", "tablet")


def test_an_agent_that_says_nothing_is_unknown():
    assert describe("unreadable") == ("unknown", "unknown", "unknown")


@pytest.mark.parametrize("classify", [is_bot, describe])
def test_only_so_many_agents_are_remembered(classify):
    for n in range(5000):
        classify(f"{CHROME[:11]} {n}")
    assert classify.cache_info().currsize < 5000
