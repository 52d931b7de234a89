"""The render cache: what Helm and Kustomize printed, kept between runs."""
