import ast
from collections import Counter
from pathlib import Path

import assaystat


def test_no_type_name_is_defined_twice():
    names = Counter(
        node.name if isinstance(node, ast.ClassDef) else node.name.id
        for path in Path(assaystat.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef | ast.TypeAlias)
    )
    assert "Counts" in names
    assert [name for name, times in names.items() if times > 1] == []
