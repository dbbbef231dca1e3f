# CMakeLists.txt is the only build definition. This file lets node-gyp, and so npm, start that build.
# package.json must have no script named build, install, prepare or prepack: with one, npm installs a git
# URL twice, and with --global it leaves only a link to its deleted clone.
{
  "targets": [
    {
      "target_name": "weavec",
      "type": "none",
      "actions": [
        {
          "action_name": "build",
          "inputs": [],
          # Never written, so the action always runs and CMake decides what is out of date.
          "outputs": ["<(INTERMEDIATE_DIR)/always"],
          "action": ["node", "scripts/build.mjs", "--from-npm"],
        }
      ],
    }
  ]
}
