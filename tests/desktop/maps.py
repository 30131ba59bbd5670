"""Reading and clicking a map as a user would."""


def labels_of(view):
    return {(edge.source, edge.target): edge.label for edge in view.canvas.scene.diagram.edges}


def click_path(bench, view, source, target):
    canvas, index = view.canvas, list(labels_of(view)).index((source, target))
    bench.click(canvas, canvas.to_widget(canvas.scene.paths[index].pointAtPercent(0.5)).toPoint())


def click_activity(bench, view, name):
    canvas, index = view.canvas, list(view.canvas.centres()).index(name)
    bench.click(canvas, canvas.to_widget(canvas.scene.boxes[index].center()).toPoint())
