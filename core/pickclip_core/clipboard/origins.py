"""Password managers' browser extensions. They cannot mark a copy, but Chromium notes the page that made it."""

import re

FORMATS = ("chromium/x-source-url", "org.chromium.source-url", "Chromium internal source URL")
MAX_BYTES = 1 << 16

_EXTENSIONS = {  # ids in the Chrome Web Store
    b"aeblfdkhhhdcdjpifhhbdiojplfjncoa": "1Password",
    b"nngceckbapebfimnlniiiahkandclblb": "Bitwarden",
    b"fdjamakpfbbddfjaooikfcpapjohcfmg": "Dashlane",
    b"kmcfomidfpdkfieipokbalgegidffkal": "Enpass",
    b"pejdijmoenmkgeppbflobdenhhabjlaj": "iCloud Passwords",
    b"oboonakemofpalcgghocfoadofidjkkk": "KeePassXC",
    b"bfogiafebfohielmmehodmfbbebbbpei": "Keeper",
    b"hdokiejnpimakedhajhdlcegeplioahd": "LastPass",
    b"eiaeiblijfjekdanodkjadfinkhbfgcd": "NordPass",
    b"ghmbeldphafepmbegfdlkpapadhbakde": "Proton Pass",
}


def extension_at(url: bytes) -> str | None:
    """The password manager whose page this is."""
    found = re.match(rb"chrome-extension://([a-p]{32})", url)
    return _EXTENSIONS.get(found[1]) if found else None
