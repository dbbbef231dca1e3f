/* Loads each YAML document of its input as a tree, and writes it out again. */
#include "yaml.h"

int main(void) {
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  if (!yaml_parser_initialize(&parser) || !yaml_emitter_initialize(&emitter))
    return 1;
  yaml_parser_set_input_file(&parser, stdin);
  yaml_emitter_set_output_file(&emitter, stdout);
  /* The stream ends with an empty document, which closes the emitter too. */
  for (int more = 1; more;) {
    yaml_document_t document;
    if (!yaml_parser_load(&parser, &document))
      return 1;
    more = yaml_document_get_root_node(&document) != NULL;
    if (!yaml_emitter_dump(&emitter, &document))
      return 1;
  }
  yaml_parser_delete(&parser);
  yaml_emitter_delete(&emitter);
  return 0;
}
