struct reader { char *buffer; int line; };
int line_of(const struct reader *reader) { return reader->line; }
int line_or_zero(const struct reader *reader) { return reader ? reader->line : 0; }
