import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from linklet.fetching.http_client import USER_AGENT
from linklet.visits.bots import APP_PATTERNS, is_bot
from tests.support.programs import shared_file
from tests.visits.browsers import BROWSERS, CHROME

ENGINE = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/146.0.0.0"


def phone(model="K", added=""):
    return f"Mozilla/5.0 (Linux; Android 14; {model}) {ENGINE} Mobile Safari/537.36 {added}".strip()


def web_view(app):
    return phone("Pixel 8 Build/UQ1A.240205.004; wv", app)


BOTS = [
    *("", " ", "-", "node", "undici", "Java/17.0.2", "GuzzleHttp/7", "Dart/3.4 (dart:io)"),
    *("PostmanRuntime/7.39.0", "curl/8.5.0", "WhatsApp/2.0", "Mozilla/5.0", USER_AGENT),
    "Akkoma 3.3.1; https://social.example; Bot",
    "Quora Link Preview/1.0",
    "SkypeURIPreview Preview/0.5",
    "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
    "Barracuda Sentinel (EE)",
    "Microsoft Office Word 2014",
    "Mozilla/4.0 (compatible; ms-office; MSOffice 16)",
    "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; ms-office)",
    "Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.19045; en-US) PowerShell/7.4.1",
    # No list knows these.
    "Mozilla/5.0 (compatible; NewBot/1.0; +https://example.com/bot)",
    "Quillwort/2.1",
    f"{CHROME} (compatible; Quillwort/2.1)",
    f"{CHROME} Quillwort (+https://quillwort.example)",
    f"{CHROME} (ops@quillwort.example)",
    f"{CHROME} QuillwortLinkChecker/2.1",
    CHROME.replace("like Gecko", "like Gecko; Quillwort"),
    phone("CUBOT X30", "Quillwortbot/2.1"),
    web_view("QuillwortCrawler/2.1"),
    # The fetchers of apps whose browsers are people.
    "Viber",
    "Sogou web spider/4.0",
    "Tumblr/14.0.835.186",
]
PEOPLE = [
    *BROWSERS.values(),
    phone(added="SogouMSE,SogouMobileBrowser/6.1"),
    phone(added="Viber/11.9"),
    *map(phone, ("ViewSonic A8+", "CUBOT X30", "VR BOT 552", "Spider X1", "HTC Butterfly")),
    f"{CHROME} Electron/39.8 Slack/4.40",
    f"{CHROME} Electron/39.8 Code/1.115",
    *map(web_view, ("QR Scanner/3.1", "PayPal/8.60", "Channel/google_play", "Feedly/90")),
    BROWSERS["Instagram on Android"] + " CUBOT; KingKong 9",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko)",
    f"Mozilla/5.0 (Quillwort OS 1.0) {ENGINE} Safari/537.36",
    "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2; Trident/6.0)",
    "Opera/9.80 (J2ME/MIDP; Opera Mini/4.2/28.3590; U; en) Presto/2.8.119 Version/11.10",
    "Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1 GNUTLS/3.8.3",
    "w3m/0.5.3+git20230121",
    "unreadable",
]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_programs_are_bots_in_any_letter_case(case):
    assert [agent for agent in BOTS if not is_bot(case(agent))] == []


def test_browsers_and_web_views_are_people():
    assert [agent for agent in PEOPLE if is_bot(agent)] == []


def test_every_listed_crawler_is_a_bot_except_the_browsers_of_apps():
    assert {entry["pattern"] for entry in CRAWLER_USER_AGENTS_DATA} >= APP_PATTERNS
    listed = [agent for entry in CRAWLER_USER_AGENTS_DATA for agent in entry["instances"]]
    assert len(listed) > 1000
    people = [agent for agent in listed if not is_bot(agent)]
    apps = ("Instagram", "MetaIAB", "Code/", "Trae/", "Fluid/")
    assert [agent for agent in people if not any(app in agent for app in apps)] == []


@pytest.mark.parametrize(
    ("name", "size", "are_bots", "most_wrong"),
    [("agents-bots.txt", 1479, True, 0.03), ("agents-people.txt", 4000, False, 0.003)],
)
def test_few_real_agents_are_misjudged(name, size, are_bots, most_wrong):
    agents = shared_file(name).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    assert len(agents) == size
    wrong = [agent for agent in agents if is_bot(agent) != are_bots]
    assert len(wrong) <= most_wrong * size, wrong
