"""PubMed, in each of the forms that it exports."""
