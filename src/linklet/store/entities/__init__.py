"""The queries on plain records, written once for all stores on top of `store.records`."""
