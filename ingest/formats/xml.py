"""XML, whose attributes and repeated elements are read as the keys and lists of JSON are."""

import json
import re
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from ingest.errors import IngestError, Unrecognised
from ingest.formats.json import for_query
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.grid import Grid
from ingest.tables.reshape.documents import document_grids
from ingest.tables.reshape.nested import MAX_DEPTH, too_deep


def recognises(start: str) -> bool:
    """Return whether a text begins as XML."""
    return bool(re.match(r"\s*<(\?xml|!--|!DOCTYPE|[A-Za-z][\w:.-]*(\s[^<>]*)?>\s*<)", start))


def read_xml(text: Text, options: Options) -> Iterable[Grid]:
    """Read the tables in an XML document."""
    text.use_declared_encoding(r"""<\?xml[^>]{0,200}encoding=["']([\w-]+)""")
    whole = text.whole().lstrip()
    if "<!ENTITY" in whole:
        raise Unrecognised(f"{text.name} is XML that defines entities, which are not read. Save it without them.")
    try:
        root = ElementTree.fromstring(whole)
    except ElementTree.ParseError as error:
        # Many a text opens with a tag, and one in a folder is passed over. A declaration leaves no doubt.
        error_type = IngestError if whole.startswith("<?xml") else Unrecognised
        raise error_type(f"{text.name} is not valid XML: {error}. Fix it.") from error
    repeated = _repeated_tags(root)

    def as_json(element: ElementTree.Element, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise too_deep(text.name)
        record: dict[str, Any] = {_local(key): value for key, value in element.attrib.items()}
        for child in element:
            key = _local(child.tag)
            if (element.tag, child.tag) in repeated:
                if not isinstance(record.get(key), list):
                    record[key] = []
                record[key].append(as_json(child, depth + 1))
            else:
                record[key] = as_json(child, depth + 1)
        own_text = (element.text or "").strip()
        if record and own_text:
            return {"name": own_text} | record
        return record or own_text

    content = as_json(root, 0)
    if options.query and not options.sheet:
        return [for_query(text.name, [json.dumps(content)])]
    return document_grids({_local(root.tag): content}, text.name, options)


def _repeated_tags(root: ElementTree.Element) -> set[tuple[str, str]]:
    """Return the pairs of a parent's and a child's tag where the child stands twice in any one such parent."""
    repeated = set()
    for parent in root.iter():
        seen = set()
        for child in parent:
            if child.tag in seen:
                repeated.add((parent.tag, child.tag))
            seen.add(child.tag)
    return repeated


def _local(name: str) -> str:
    """Remove the namespace from a tag or an attribute's name."""
    return name.rpartition("}")[2]
