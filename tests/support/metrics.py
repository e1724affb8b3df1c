from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """Read by Prometheus's own parser. A key is the name without `linklet_`, then its labels."""
    return {
        " ".join([sample.name.removeprefix("linklet_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
