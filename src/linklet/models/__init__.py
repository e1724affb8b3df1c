"""The stored records, and the rules that follow from one record alone."""
