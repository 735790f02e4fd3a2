"""Back-parsing and Dual2seq in eager PyTorch, built from amrjax's weights: the rival to beat."""
