"""Petri nets: PNML, BPMN diagrams read as nets, and folders of either."""

from caseway.formats.declaration import FOLDER, Format

FORMATS = (
    Format(
        name="PNML",
        suffixes=(".pnml", ".pnml.gz", ".apnml"),
        kind="PetriNet",
        reader="caseway.formats.nets.pnml_reader:read_pnml",
        writer="caseway.formats.nets.pnml_writer:write_pnml",
    ),
    Format(
        name="PNML saved as XML",
        suffixes=(".xml",),
        kind="PetriNet",
        reader="caseway.formats.nets.pnml_reader:read_pnml",
        claims="caseway.formats.nets.folder:is_pnml",
    ),
    Format(
        name="BPMN",
        suffixes=(".bpmn", ".bpmn2"),
        kind="PetriNet",
        reader="caseway.formats.nets.bpmn_reader:read_bpmn",
        writer="caseway.formats.nets.bpmn_writer:write_bpmn",
    ),
    Format(
        name="BPMN saved as XML",
        suffixes=(".xml",),
        kind="PetriNet",
        reader="caseway.formats.nets.bpmn_reader:read_bpmn",
        claims="caseway.formats.nets.folder:is_bpmn",
    ),
    Format(
        name="Folder of nets",
        suffixes=(FOLDER,),
        kind="NetCollection",
        reader="caseway.formats.nets.folder:read_folder",
        writer="caseway.formats.nets.folder:write_folder",
        claims="caseway.formats.nets.folder:holds_nets",
    ),
)
