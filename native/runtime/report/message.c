#include "message.h"

#include "system.h"

#include <stdarg.h>
#include <unistd.h>

void __weavec_send(struct message *message) {
  for (size_t sent = 0; sent < message->length;) {
    long written =
        system_call(SYS_write, STDERR_FILENO, (long)message->text + sent, message->length - sent, 0, 0, 0);
    if (written > 0)
      sent += written;
    else if (written != -EINTR)
      break;
  }
  message->length = 0;
}

static void put(struct message *message, char character) {
  if (message->length == sizeof message->text)
    __weavec_send(message);
  message->text[message->length++] = character;
}

static void put_text(struct message *message, const char *text) {
  while (*text)
    put(message, *text++);
}

static void put_number(struct message *message, uint64_t value, unsigned base) {
  if (value >= base)
    put_number(message, value / base, base);
  put(message, "0123456789abcdef"[value % base]);
}

void __weavec_say(struct message *message, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') {
      put(message, *format);
      continue;
    }
    char conversion = *++format;
    if (conversion == 's') {
      put_text(message, va_arg(arguments, const char *));
      continue;
    }
    uint64_t value = va_arg(arguments, uint64_t);
    if (conversion == 'p')
      put_text(message, "0x");
    if (conversion == 'd' && (int64_t)value < 0) {
      put(message, '-');
      value = -value;
    }
    put_number(message, value, conversion == 'p' ? 16 : 10);
    if (conversion == 'b')
      put_text(message, value == 1 ? " byte" : " bytes");
  }
  va_end(arguments);
}
