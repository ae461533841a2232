shared_module('_core', link_whole: extension_lib, link_with: opweave_shim, kwargs: extension_naming)
foreach file : package_files
  fs.copyfile(file)
endforeach
