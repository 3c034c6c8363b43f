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

packages = [[it.metadata["Name"], it.version] for it in distributions]
print(json.dumps({"prefix": sys.prefix, "executable": sys.executable, "version": sys.version, "packages": packages, "local": local}))
