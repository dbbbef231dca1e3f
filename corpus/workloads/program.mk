# Builds PROGRAM from SOURCES, one compiler command for each unit, as a project's own build does.
OBJECTS := $(notdir $(SOURCES:.c=.o))
VPATH := $(sort $(dir $(SOURCES)))

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ -lm
