"""Tells from an icon's name in its set which of the common icons it is."""

import re

ARROW = "(arrow|chevron|caret|angle|keyboard-arrow|nav-arrow|arrow-(big|fat|narrow|thick|thin))"

# A pattern is matched against the whole name, once the words for its style are removed.
PATTERNS = {
    "save": "save|content-save|(device-)?floppy(-disk)?|floppy2|save-one|disk",
    "open": "folder2?(-open(ed)?)?|open(ed)?-(file-)?folder|folder-open-vertical|folder-page(-white)?|file-folder",
    "print": "print|printer(-one|-two|-empty)?",
    "search": "search|magnify|magnifier|magnifying-glass(-tilted-.*)?|zoom|binoculars",
    "close": "(close|x|dismiss|times|xmark|cross-mark|multiply)(-circle)?|circle-(x|close|xmark)",
    "add": "(add|plus)(-circle)?|circle-plus",
    "remove": "minus(-circle)?|subtract|dash|circle-minus",
    "delete": "trash(-can|-bin)?|delete(-bin)?|bin(-closed|-empty)?|wastebasket",
    "settings": "settings?|cog(-.-tooth)?|gear(-six|-wide)?|sliders(-horizontal)?|adjustments-horizontal"
    "|wrench|settings-adjust|options",
    "back": f"{ARROW}-(left|back)(-circle)?|(arrow-circle|circle-arrow)-left|resultset-previous",
    "forward": f"{ARROW}-(right|forward)(-circle)?|(arrow-circle|circle-arrow)-right",
    "up": f"{ARROW}-up(ward)?(-circle)?|(arrow-circle|circle-arrow)-up",
    "down": f"{ARROW}-down(ward)?(-circle)?|(arrow-circle|circle-arrow)-down",
    "new": "(file|file-earmark|document|page|page-white|doc)-(add|plus|new)|note-add|new-(file|document)"
    "|file(-earmark|-blank)?|page-white|document-blank|empty-page",
    "copy": "copy|content-copy|(document|file|page|page-white)-copy|copy-(document|file)|files",
    "cut": "cut(-red)?|content-cut|scissors?",
    "paste": "(content-|clipboard-|page-|page-white-)?paste(-plain|-clipboard)?|clipboard(-text)?",
    "undo": "(arrow-)?undo(-variant)?|arrow-(go-back|back-up|uturn-left|u-up-left|u-left-top|hook-up-left|arc-left)",
    "redo": "(arrow-)?redo(-variant)?|arrow-(go-forward|forward-up|uturn-right|u-up-right|u-right-top)",
    "refresh": "refresh(-cw|-ccw|-double)?|reload|sync|renew|autorenew|arrows?-(clockwise|sync|refresh|repeat|path)",
    "home": "home|house(-door)?",
    "menu": "menu|hamburger-(menu|button)|bars|line-horizontal|global-nav-button",
    "more": "(more|(three-)?dots(-three)?|ellipsis|kebab|overflow-menu)(-(horizontal|vertical|horiz|vert|h|v))?",
    "edit": "edit(-pen|-box|-square)?|pencil(-square)?|square-pen|(file|document|page|page-white)-edit",
    "help": "(help|question|question-mark)(-circled?)?|circle-(help|question|question-mark)|(red|white)-question-mark",
    "zoom in": "(magi?n?ifier-)?zoom-in|(search|magnify|magnifying-glass)-plus",
    "zoom out": "(magi?n?ifier-)?zoom-out|(search|magnify|magnifying-glass)-minus",
    "play": "(player-)?play(-arrow|-one|-circle)?|resultset-next",
    "pause": "(player-)?pause(-circle)?",
}
NAMES = list(PATTERNS)
COMMON = re.compile("|".join(f"(?P<_{index}>{pattern})" for index, pattern in enumerate(PATTERNS.values())))
# The label of every other icon. The others are indices of NAMES.
OTHER = len(NAMES)

STYLE = re.compile(
    r"^(ios|md)-|(-(\d\d?|regular|filled|fill|outlined?|line|solid|sharp|rounded|bold|thin|light|duotone|twotone"
    r"|alt\d?|o|f|small|sm|lg|large|simple|ltr))+$"
)
# These only look like a plain name once their style is removed, or are drawn differently from set to set.
MISLEADING = re.compile(
    r"arrow-(left|right|up|down)-line-|caret-right|menu-\d-|rtl|mirrored|-(alt\d?|[3-9])(-|$)"
)
# The sets in which a name stands for another picture than usual.
EXCEPTIONS = {
    "delete": "carbon gravity-ui jam lucide silk",
    "file": "bi octicon",
    "menu": "carbon ep f7 jam tabler tdesign teenyicons uiw",
    "more": "material-symbols mdi",
    "paste": "clarity ooui tdesign",
    "redo": "ant-design icon-park pajamas uil",
    "save": "bi grommet-icons",
    "subtract": "bi mingcute ph",
    "sync": "icon-park",
    "undo": "ant-design",
    "x": "ant-design carbon grommet-icons iconoir pajamas uil",
}
# A sign in a box adds, zooms, expands or collapses, depending on the app.
BOXED_SIGN = re.compile("(plus|add|minus|dash|subtract)-(square|box)|square-(plus|minus)")
# An icon whose name is made of these words alone may well look like a common one, so nothing is learnt from it.
UNCLEAR = """add alt angle arrow arrows back backward bars big bin box button cancel caret ccw chevron circle
circled clear clipboard clockwise close cog compact control copy counter counterclockwise create cross cut cw
dash delete dismiss doc document documents dots down drop dropdown duplicate edit ellipsis empty expand file
five folder forever forward four gear go h help home horizontal house ios left less long magnifier menu
minimize minus more multiple narrow navigate navigation new next one open page paste pause pen pencil play
plus previous print printer question rectangle redo refresh reload remove reorder repeat replay reply reset
restart return right rotate round save scissors search setting settings short sign sliders square subtract
sync thick three times tool trash triangle turn two undo up v variant vertical wide x xmark zoom"""
UNCLEAR_WORDS = frozenset(UNCLEAR.split())
# These are drawn like a common icon, or stand beside one in toolbars, so more of them are taken.
CONFUSABLE = re.compile(
    r"(^|-)(align|justify|indent|outdent|list|bold|italic|underline|strikethrough|text|letter|number|sort|filter"
    r"|skip|rewind|fast|first|last|double|chevrons|bar|to|download|upload|import|export|save|print|printer|folder"
    r"|file|document|page|zoom|search|find|backspace|replace|fullscreen|stop|record|check|info|information"
    r"|table|image|link|mail|grid|brush|eraser|highlighter|exit|logout|power|star|bookmark|lock|window|select|clock"
    r"|history)(-|$)"
)
# Many toolbars have these, which get no name.
NEIGHBOUR = re.compile(
    r"(format-|text-|type-|player-|control-)?(align-(left|right|center|justify|justified)|justify|bold|italic|underline"
    r"|strikethrough|eject|stop|link|skip-.*|fast-forward|rewind|(first|last)-page|page-(first|last)|download|upload"
    r"|sort-a.*|indent.*|highlight(er)?|brush|paint-?brush|eraser|backspace|save-(as|edit)|folder-(add|plus)"
    r"|log-?out|check|info(-circle)?|(plus|add|minus)-(square|box)|square-(plus|minus))"
)


def stem(name: str) -> str:
    """Returns the name without the words for its size and style."""
    return STYLE.sub("", name)


def label(icon_set: str, name: str) -> int | None:
    """Returns the label of a set's icon, or None if its name does not tell."""
    plain = stem(name)
    if icon_set in EXCEPTIONS.get(plain, "").split():
        return None
    if BOXED_SIGN.fullmatch(plain):
        return OTHER
    if (match := COMMON.fullmatch(plain)) and match.lastgroup:
        return None if MISLEADING.search(name) else int(match.lastgroup[1:])
    return None if UNCLEAR_WORDS.issuperset(plain.split("-")) else OTHER
