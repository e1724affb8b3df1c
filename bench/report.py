"""Print each figure beside its target."""

import operator

_COMPARISONS = {">=": operator.ge, "<=": operator.le}


class Report:
    def __init__(self):
        self.missed = []

    def note(self, name, text):
        print(f"{name:<52} {text}", flush=True)

    def target(self, name, value, comparison, goal):
        is_met = _COMPARISONS[comparison](value, goal)
        self.note(
            name, f"{value:.3g}  (target {comparison} {goal}: {'met' if is_met else 'MISSED'})"
        )
        if not is_met:
            self.missed.append(name)
