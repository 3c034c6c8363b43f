"""Prints, as JSON, which Python this is and what is installed in it."""

import json
import re
import sys
from importlib import metadata
from urllib.parse import urlparse
from urllib.request import url2pathname


def name_of(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]*", requirement).group()).lower()


def installed_extras(distribution, names):
    wanted = {}
    for requirement in distribution.requires or []:
        extra = re.search(r"extra *== *['\"](.+?)['\"]", requirement)
        if extra:
            wanted.setdefault(extra.group(1), []).append(name_of(requirement))
    return sorted(extra for extra, needed in wanted.items() if names.issuperset(needed))


distributions = [it for it in metadata.distributions() if it.metadata["Name"]]
names = {name_of(it.metadata["Name"]) for it in distributions}
local = []
for distribution in distributions:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "dir_info" in origin:
        local.append({"folder": url2pathname(urlparse(origin["url"]).path), "extras": installed_extras(distribution, names)})


def modules_of(distribution):
    tops = {line.split(",")[0].split("/")[0].split(".")[0] for line in (distribution.read_text("RECORD") or "").splitlines()}
    return {"names": sorted(filter(str.isidentifier, tops)), "folder": str(distribution.locate_file(""))}


described = {
    "prefix": sys.prefix,
    "executable": sys.executable,
    "version": sys.version,
    "packages": [[it.metadata["Name"], it.version] for it in distributions],
    "modules": {name_of(it.metadata["Name"]): modules_of(it) for it in distributions if not it.read_text("direct_url.json")},
    "local": local,
}
print(json.dumps(described))
