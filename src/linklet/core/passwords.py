"""What a password may be."""

import unicodedata

from linklet.core.errors import InvalidInput

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 256


def check_password(password: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InvalidInput(
            f"A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.", "password"
        )


def password_bytes(password: str) -> bytes:
    """The same however a keyboard composes its letters."""
    # Normalising can take quadratic time. No spelling of a valid password is this long.
    typed = password[: 32 * MAX_PASSWORD_LENGTH]
    return unicodedata.normalize("NFKC", typed).encode(errors="surrogatepass")
