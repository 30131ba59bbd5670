from itertools import pairwise

import pytest
from tests.small_logs import traces_of

import caseway

TAGS = {
    "s": "startEvent",
    "e": "endEvent",
    "x": "exclusiveGateway",
    "p": "parallelGateway",
    "o": "inclusiveGateway",
    "c": "complexGateway",
}


def flow(paths, **given):
    """Capitals are tasks; other nodes get their tag from TAGS, unless their XML is given."""
    chains = [path.split() for path in paths.split(",")]
    nodes = dict.fromkeys(node for chain in chains for node in chain)
    xml = [
        given.get(n) or f'<{"task" if n.isupper() else TAGS[n[0]]} id="{n}" name="{n}"/>'
        for n in nodes
    ]
    for chain in chains:
        for source, target in pairwise(chain):
            xml.append(
                f'<sequenceFlow id="{source}-{target}" sourceRef="{source}" targetRef="{target}"/>'
            )
    return "".join(xml)


@pytest.fixture
def read(tmp_path):
    def read(*processes):
        body = "".join(f'<process name="P{n}">{p}</process>' for n, p in enumerate(processes))
        namespace = "http://www.omg.org/spec/BPMN/20100524/MODEL"
        (tmp_path / "a.bpmn").write_text(f'<definitions xmlns="{namespace}">{body}</definitions>')
        return caseway.read(tmp_path / "a.bpmn")

    return read


def boundary(kind, attributes=""):
    definition = f"<{kind}EventDefinition/>"
    return f'<boundaryEvent id="b" attachedToRef="A" {attributes}>{definition}</boundaryEvent>'


def subprocess(body):
    return f'<subProcess id="A">{body}</subProcess>'


FAILURE = '<endEvent id="e9"><errorEventDefinition/></endEvent>'
TERMINATE = '<endEvent id="e2"><terminateEventDefinition/></endEvent>'
LINK = '<intermediate{}Event id="{}"><linkEventDefinition name="L"/></intermediate{}Event>'


@pytest.mark.parametrize(
    ("process", "traces"),
    [
        (flow("s A x B x2 e, x C x2, x x2"), "AB AC A"),
        (flow("s p A p2 C e, p B p2"), "ABC BAC"),
        (flow("s A B e, A C e2"), "ABC ACB"),
        (flow("s A C e, s2 B C"), "AC BC"),
        (flow("A B"), "AB"),
        (flow("s o A o2 C e, o B o2"), "AC BC ABC BAC"),
        (flow("s o A o2 e, o B o2", o='<inclusiveGateway id="o" default="o-B"/>'), "A B"),
        (flow("s x A o C e, x B o"), "AC BC"),
        (flow("s A B e, b C e2", b=boundary("timer")), "AB C"),
        (flow("s A e, b C e2", b=boundary("timer", 'cancelActivity="false"')), "A AC CA"),
        (flow("s A D e", A=subprocess(flow("s1 p B p2 e1, p C p2"))), "BCD CBD"),
        (
            flow(
                "s A D e, b E e",
                A=subprocess(flow("s1 B x C e1, x e9", e9=FAILURE)),
                b=boundary("error"),
            ),
            "BCD BE",
        ),
        (flow("s A D e, b E e", A=subprocess(flow("s1 B e1")), b=boundary("timer")), "BD BE E"),
        (flow("s x A e, x B e2", e2=TERMINATE), "A B"),
        (
            flow(
                "s A l, m B e",
                l=LINK.format("Throw", "l", "Throw"),
                m=LINK.format("Catch", "m", "Catch"),
            ),
            "AB",
        ),
    ],
)
def test_the_net_allows_the_diagrams_traces(read, process, traces):
    log = caseway.play_out(read(process), cases=400)
    assert {"".join(trace) for trace in traces_of(log)} == set(traces.split())


def test_gateways_leave_no_needless_silent_steps(read):
    net = read(flow("s A x B x2 D e, x C x2"))
    assert (len(net.places), sorted(net.labels)) == (4, list("ABCD"))


def test_a_loop_marker_repeats_its_task(read):
    task = '<task id="A" name="A"><standardLoopCharacteristics/></task>'
    traces = {"".join(t) for t in traces_of(caseway.play_out(read(flow("s A B e", A=task))))}
    assert {"AB", "AAB"} <= traces
    assert all(trace.lstrip("A") == "B" for trace in traces - {"B"})
    assert "B" not in traces


@pytest.mark.parametrize(
    ("process", "cause"),
    [
        (flow("s c e"), "complexGateway 'c'"),
        (flow("s p A e, p B e2", e2=TERMINATE), "ends parallel work early"),
        (flow("s p A o e, p B o"), "does not close one inclusive split"),
        (flow("s A e", A=subprocess(flow("s1 p B e1, p C e2"))), "parallel work goes on"),
        (flow("s A") + '<sequenceFlow id="f" sourceRef="A" targetRef="Z"/>', "refers to 'Z'"),
        ("", "no BPMN process"),
    ],
)
def test_what_a_net_cannot_express_is_refused(read, process, cause):
    with pytest.raises(caseway.CasewayError, match=cause):
        read(process)


def test_each_pool_becomes_a_net(read):
    nets = read(flow("s A e"), flow("s B e"))
    assert "2 processes" in nets.read_warnings[0]
    assert nets.names == ("a (P0)", "a (P1)")
