"""Tell people from bots by their user agent."""

import re
from functools import cache, lru_cache

# crawler-user-agents lists these, but they are browsers inside the Instagram and Facebook apps.
REAL_BROWSERS = frozenset({r"AP3A\.240617\.008", "MetaIAB Facebook"})


@lru_cache(maxsize=4096)
def is_bot(agent: str) -> bool:
    return not agent.strip() or any(pattern.search(agent) for pattern in _bot_patterns())


@cache
def _bot_patterns() -> list[re.Pattern[str]]:
    # Imported here, because only the process that folds needs the list.
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    # Separate patterns keep their literal-prefix search, which one alternation would lose.
    patterns = (entry["pattern"] for entry in CRAWLER_USER_AGENTS_DATA)
    return [re.compile(pattern) for pattern in patterns if pattern not in REAL_BROWSERS]
