import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from linklet.visits.agents import REAL_BROWSERS, describe, is_bot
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


def examples(*, of_real_browsers):
    return [
        agent
        for entry in CRAWLER_USER_AGENTS_DATA
        if (entry["pattern"] in REAL_BROWSERS) == of_real_browsers
        for agent in entry["instances"]
    ]


def test_every_listed_crawler_is_a_bot():
    agents = examples(of_real_browsers=False)
    assert len(agents) > 1000
    assert [agent for agent in agents if not is_bot(agent)] == []


def test_the_browsers_that_the_list_flags_by_mistake_are_people():
    assert {entry["pattern"] for entry in CRAWLER_USER_AGENTS_DATA} >= REAL_BROWSERS
    assert {is_bot(agent) for agent in examples(of_real_browsers=True)} == {False}


@pytest.mark.parametrize("agent", BROWSERS.values(), ids=BROWSERS)
def test_a_browser_is_a_person(agent):
    assert not is_bot(agent)


@pytest.mark.parametrize(
    "agent",
    ["", " ", "WhatsApp/2.0", "curl/8.5.0", BROWSERS["Facebook as MetaIAB"] + " Googlebot/2.1"],
)
def test_previews_scripts_and_missing_agents_are_bots(agent):
    assert is_bot(agent)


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
