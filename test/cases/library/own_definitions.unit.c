int getline(char *line, int size) { return line[size - 1] = 1; }
