executable('large-check', 'large.c', dependencies: opweave_dep, build_by_default: is_whole)
