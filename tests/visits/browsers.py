"""User agents of people."""

_IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko)"
)
_WEB_VIEW = (
    "Mozilla/5.0 (Linux; Android 15; CPH2557 Build/AP3A.240617.008; wv) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Version/4.0 Chrome/142.0.7444.142 Mobile Safari/537.36"
)

CHROME = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/146.0.0.0 Safari/537.36"
)

BROWSERS = {
    "Chrome": CHROME,
    "Chrome on Android": (
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
        "Chrome/146.0.0.0 Mobile Safari/537.36"
    ),
    "Edge": f"{CHROME} Edg/146.0.0.0",
    "Safari": (
        "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
        "Version/26.0 Safari/605.1.15"
    ),
    "Safari on iPhone": f"{_IPHONE} Version/26.0 Mobile/15E148 Safari/604.1",
    "Firefox": "Mozilla/5.0 (X11; Linux x86_64; rv:148.0) Gecko/20100101 Firefox/148.0",
    "Firefox on Android": "Mozilla/5.0 (Android 15; Mobile; rv:148.0) Gecko/148.0 Firefox/148.0",
    "Instagram on iPhone": f"{_IPHONE} Mobile/22G86 Instagram 406.0.0.30.85 (iPhone16,1; iOS 18_6)",
    "Instagram on Android": f"{_WEB_VIEW} Instagram 406.0.0.58.159 Android (35/15; IABMV/1)",
    "Facebook on iPhone": f"{_IPHONE} Mobile/22G86 [FBAN/FBIOS;FBAV/530.0.0.38.70;FBLC/en_US]",
    "Facebook on Android": f"{_WEB_VIEW} [FB_IAB/FB4A;FBAV/530.0.0.48.74;]",
    "Facebook as MetaIAB": f"{_WEB_VIEW} MetaIAB Facebook",
    "WeChat on iPhone": f"{_IPHONE} Mobile/15E148 MicroMessenger/8.0.61(0x18003d39) NetType/WIFI",
    "WeChat on Android": f"{_WEB_VIEW} XWEB/1380143 MicroMessenger/8.0.61.2880 WeChat/arm64 Weixin",
}
