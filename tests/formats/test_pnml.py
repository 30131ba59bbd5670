import json
import shutil

import pytest
from lxml import etree
from tests.small_nets import content

import caseway
from caseway.model.petri_net import PetriNet

START = '<place id="i"><initialMarking><text>1</text></initialMarking></place><place id="o"/>'
ARCS = '<arc id="a" source="i" target="t"/><arc id="b" source="t" target="o"/>'
STEP = '<transition id="t"><name><text>Pay</text></name></transition>'
REFUSED = {"iso_ClientServer.pnml": "symmetric net", "tapaal_inhibitor.pnml": "inhibitor arcs"}


def saved(folder, body, name="net.pnml"):
    path = folder / name
    path.write_text(f'<pnml><net id="n"><page id="g">{body}</page></net></pnml>', "utf-8")
    return path


def test_two_pages_are_one_net(shared):
    expected = json.loads((shared / "inputs/expected.json").read_text())["two_pages.pnml"]
    del expected["about"]
    assert caseway.read(shared / "inputs/two_pages.pnml").summary() == expected


def test_every_public_net_loads_whole_and_survives_saving(shared, tmp_path):
    paths = [p for p in (shared / "pnml").rglob("*.*ml") if p.name not in REFUSED]
    assert len(paths) > 120
    for path in paths:
        net = caseway.read(path)
        document = etree.parse(path)
        raw = [
            len(document.findall(f".//{{*}}{tag}[@id]")) for tag in ("place", "transition", "arc")
        ]
        # Flattening drops two subprocess transitions, their arcs and the repeated places.
        expected = [9, 8, 18] if path.name == "woped_Subprocesses.pnml" else raw
        assert [net.summary()[key] for key in ("places", "transitions", "arcs")] == expected, path
        caseway.write(net, tmp_path / "copy.pnml")
        copy = caseway.read(tmp_path / "copy.pnml")
        assert copy.labels == net.labels
        assert [xml for _, xml in copy.annotations] == [xml for _, xml in net.annotations]
        for array in ("consumes", "produces", "initial", "finals"):
            assert getattr(copy, array).tolist() == getattr(net, array).tolist(), path


@pytest.mark.parametrize(("name", "kind"), REFUSED.items())
def test_other_kinds_of_public_net_are_refused_by_name(shared, name, kind):
    with pytest.raises(caseway.CasewayError, match=kind):
        caseway.read(shared / "pnml/dialects" / name)


@pytest.mark.parametrize(
    ("attributes", "inside", "label"),
    [
        ("", "", None),
        ("", "<name><text> </text></name>", None),
        ("", "<name><text>τ</text></name>", None),
        ('invisible="true"', "<name><text>skip</text></name>", None),
        ("", '<name><text>x</text></name><toolspecific tool="ProM" activity="$invisible$"/>', None),
        ("", '<name><text>x</text></name><toolspecific tool="ProM" version="5.2"/>', None),
        (
            "",
            '<name><text>x</text></name><toolspecific tool="StochasticPetriNet">'
            '<property key="invisible">true</property></toolspecific>',
            None,
        ),
        (
            "",
            '<name><text>x</text></name><toolspecific tool="ProM" version="5.2">'
            r"<logevent><name>Pay\nbill</name></logevent></toolspecific>",
            "Pay bill",
        ),
        ("", '<name><text>tau</text></name><toolspecific tool="ProM" activity="tau"/>', "tau"),
        ("", "<name><value>Zähler &amp; Co</value></name>", "Zähler & Co"),
    ],
)
def test_each_writers_silent_mark(tmp_path, attributes, inside, label):
    step = f'<transition id="t" {attributes}>{inside}</transition>'
    assert caseway.read(saved(tmp_path, START + step + ARCS)).labels == (label,)


def test_references_chain_across_nested_pages(tmp_path):
    inner = (
        '<page id="h"><referencePlace id="r1" ref="r2"/><page id="k">'
        '<referencePlace id="r2" ref="o"/><referenceTransition id="rt" ref="t"/></page>'
        '<arc id="b" source="rt" target="r1"><inscription><text>3</text></inscription></arc></page>'
    )
    net = caseway.read(saved(tmp_path, START + STEP + '<arc source="i" target="t"/>' + inner))
    assert net.arcs() == [("i", "t", 1), ("t", "o", 3)]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ('<arc source="i" target="gone"/>', "line 1: there is no place or transition.*'gone'"),
        ('<arc source="i" target="o"/>', "joins two places"),
        ('<place id="t"/>', "'t' is used twice"),
        ('<referencePlace id="r" ref="r"/><arc source="r" target="t"/>', "circle"),
        ('<place id="p"><initialMarking><text>-1</text></initialMarking></place>', "'-1', not a"),
        ('<arc source="o" target="t"><arctype><text>reset</text></arctype></arc>', "reset arcs"),
        ('<arc source="o" target="t"><type value="inhibitor"/></arc>', "inhibitor arcs"),
        ('<place id="p"><capacity><value>2</value></capacity></place>', "capacities"),
        ('<place id="p"><hlinitialMarking/></place>', "high-level"),
        ('<place id="p"><initialMarking><value>A,1,B,2</value></initialMarking></place>', "colour"),
        ('<transportArc source="i" target="o"/>', "timed-arc"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, extra, cause):
    with pytest.raises(caseway.CasewayError, match=cause):
        caseway.read(saved(tmp_path, START + STEP + ARCS + extra))


def test_a_missing_start_is_assumed_and_said(tmp_path):
    net = caseway.read(saved(tmp_path, '<place id="i"/><place id="o"/>' + STEP + ARCS))
    assert (net.summary()["initial"], net.summary()["final"]) == (["i"], ["o"])
    assert "no initial marking" in net.read_warnings[0]


def test_guards_are_named_and_kept(tmp_path):
    step = '<transition id="t" guard="x&gt;1"><readVariable>x</readVariable></transition>'
    net = caseway.read(saved(tmp_path, START + step + ARCS))
    assert "data Petri net" in net.read_warnings[0]
    caseway.write(net, tmp_path / "copy.pnml")
    written = etree.parse(tmp_path / "copy.pnml").find(".//transition")
    assert (written.get("guard"), written.findtext("readVariable")) == ("x>1", "x")


@pytest.mark.parametrize("name", ["net.pnml", "net.pnml.gz"])
def test_weights_and_several_final_markings_are_saved(tmp_path, name):
    net = PetriNet.build(
        places=["i", "o", "id1"],
        transitions={"t": "<b>&", "u": None},
        arcs=[("i", "t", 2), ("t", "o"), ("i", "u"), ("u", "id1", 5)],
        initial={"i": 2},
        finals=[{"o": 1}, {"id1": 10}],
    )
    caseway.write(net, tmp_path / name)
    assert content(caseway.read(tmp_path / name)) == content(net)


def test_a_bad_file_does_not_stop_its_folder(tmp_path):
    caseway.write(caseway.random_nets(count=3, families=1), tmp_path / "nets")
    (tmp_path / "nets/broken.pnml").write_text("<pnml><net>")
    (tmp_path / "nets/._family1_1.pnml").write_bytes(b"\0")
    (tmp_path / "nets/notes.xml").write_text("<notes/>")
    (tmp_path / "nets/old").mkdir()
    shutil.copy(tmp_path / "nets/family1_3.pnml", tmp_path / "nets/old")
    nets = caseway.read(tmp_path / "nets")
    assert nets.names == ("family1_1", "family1_2", "family1_3.pnml", "old/family1_3.pnml")
    assert [name for name, _ in nets.skipped] == ["broken.pnml"]
    (warning,) = nets.read_warnings
    assert "broken.pnml" in warning
