import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from linklet.visits.agents import REAL_BROWSERS, is_bot
from tests.visits.browsers import BROWSERS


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
