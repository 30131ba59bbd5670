import itertools

import pytest
from lxml import etree
from tests.small_nets import choice, net_of, sequence

import caseway
from caseway import progress
from caseway.errors import CasewayError
from caseway.model.process_tree import net_of_tree


@pytest.mark.parametrize("seed", range(5))
def test_the_diagram_behaves_as_the_net_for_us_and_for_pm4py(seed, tmp_path):
    import pm4py

    from caseway.discovery.pm4py_adapter import from_pm4py

    net, path = caseway.random_net(seed=seed, loop=0.2), tmp_path / "net.bpmn"
    caseway.write(net, path)
    theirs = from_pm4py(*pm4py.convert_to_petri_net(pm4py.read_bpmn(str(path))))
    for back in (caseway.read(path), theirs):
        assert caseway.align(caseway.play_out(net, cases=60), back)["fitness"] == 1
        assert caseway.align(caseway.play_out(back, cases=60), net)["fitness"] == 1


def test_only_real_choices_get_gateways_and_names_stay_text(tmp_path):
    caseway.write(net_of_tree(sequence("<a> & b", choice("c", None))), tmp_path / "net.bpmn")
    process = etree.parse(tmp_path / "net.bpmn").find("{*}process")
    kinds = sorted(etree.QName(node).localname for node in process if not node.get("sourceRef"))
    assert kinds == ["endEvent", *["exclusiveGateway"] * 2, "startEvent", "task", "task"]
    assert process.find("{*}task").get("name") == "<a> & b"


def test_shapes_do_not_overlap_and_flows_go_around_them(tmp_path):
    caseway.write(caseway.random_net(activities=30, loop=0.2), tmp_path / "net.bpmn")
    root = etree.parse(tmp_path / "net.bpmn")
    sizes = ([int(b.get(k)) for k in ("x", "y", "width", "height")] for b in root.iter("{*}Bounds"))
    shapes = [(x, y, x + width, y + height) for x, y, width, height in sizes]
    lines = []
    for edge in root.iter("{*}BPMNEdge"):
        for a, b in itertools.pairwise((int(p.get("x")), int(p.get("y"))) for p in edge):
            assert a[0] == b[0] or a[1] == b[1]
            lines.append((*min(a, b), *max(a, b)))
    assert len(lines) > len(shapes) > 30
    for a, b in [*itertools.combinations(shapes, 2), *itertools.product(shapes, lines)]:
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_what_bpmn_cannot_say_is_refused_or_warned_of(tmp_path):
    path = tmp_path / "net.bpmn"
    with pytest.raises(CasewayError, match="several tokens"):
        caseway.write(net_of(["i a pp", "pp b o"]), path)
    assert not path.exists()
    caseway.write(net_of(["i a pq", "i b pr", "pq c o", "pr d o"]), path)
    caseway.write(net_of(["i a o", " b "]), path)
    first, second = progress.current().warnings
    assert "depend on another branch" in first
    assert "at any time" in second
