# npm may skip a package's install script, which leaves the commands without their native parts.
root=$(cd "$bin/.." && pwd -P)
echo "${self##*/}: error: WeaveC is not built. Build it with: node '$root/scripts/build.mjs'" >&2
exit 1
