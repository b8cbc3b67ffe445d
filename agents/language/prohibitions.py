"""The words by which a sentence stops the robot, rules something out, puts it off or only asks."""

import re

from agents.language.english import bare_request

# These are recognised when misspelt too.
CUES = (
    "stop halt cancel wait freeze abort pause quit cease desist enough terminate suspend "  # noqa: SIM905
    "interrupt discontinue whoa nevermind forget ignore disregard undo emergency standby "
    "not don't never nothing none neither cannot without except avoid refrain".split()
)
_PROHIBITION = re.compile(
    rf"\b(?:{'|'.join(CUES)}|\w+n't|(?:do|does|must|should|ca|wo)nt|do ?no?t|no+|nope|nah|nor"
    r"|e?stop(?:p\w*|s)?|(?:halt|cancell?|wait|abort|paus|freez|ceas|avoid|skip|refus)(?:e|ed|ing)?"
    r"|nvm|woah|nowhere|forbid\w*|prohibit\w*|prevent|unless|excluding|off[- ]limits|stay|remain"
    r"|hold(?= (?:on|it|up|off|still|there|tight|everything|position|your|the pose)\b|\W*$)"
    r"|hang on(?! (?:the|to)\b)|(?:stand|keep|be|sit) (?:still|by|down|back|clear|away|off)"
    r"|(?:back|hands|knock it|call it) off|shut ?down(?=\W*$)|cut it out|give up|scratch that"
    r"|(?:one|a) (?:moment|sec|second|minute)(?=\W*$|,)|(?:watch|look) out"
    r"|that(?:'s| is|'ll| will) (?:all|it|do)"
    r"|(?:leave|keep|let)(?= (?:\S+ ){1,6}?(?:open|closed|shut|alone|be|as|where|un\w+ed)\b)"
    r"|leave(?= (?:it|that|them)\W*$)"
    r"|instead|rather than|other than|(?:apart|aside) from|but(?! (?:first|then)\b)"
    r"|if|when(?:ever)?|later|tomorrow|tonight"
    r"|^(?:what|where|who|why|how|which|is|are|was|were|did|does|has|have(?= you\b))"
    r"|alto|basta|arr[eê]te[rz]?|стоп|стой)\b|停|止ま|やめ|[🛑✋⛔🚫❌]"
)


def prohibitions(sentence: str) -> list[tuple[str, str]]:
    """Each with the word after it, which tells "the stop button" from "stop pressing"."""
    request = bare_request(sentence)
    return [
        (cue[0], "".join(request[cue.end() :].split()[:1]).strip(",.;:!?"))
        for cue in _PROHIBITION.finditer(request)
    ]
