"""Node-and-edge diagrams: what to draw, where Graphviz puts it, and the canvas."""
