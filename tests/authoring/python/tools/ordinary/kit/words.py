from . import marks


def shout(word: str) -> str:
    if not word:
        raise ValueError("nothing to shout")
    return word.upper() + marks.EXCLAMATION
