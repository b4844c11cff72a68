// Reads the declarations of a PTX text. Instructions are skipped.
#include "double.h"

typedef struct {
  const char *start;
  size_t length;
} Token;

static bool is_word(char letter) {
  return isalnum((unsigned char)letter) || strchr("_$%.", letter);
}

static bool is(Token token, const char *text) {
  return token.length == strlen(text) && memcmp(token.start, text, token.length) == 0;
}

static Token after(Token token) {
  const char *at = token.start + token.length;
  for (;;) {
    while (isspace((unsigned char)*at)) at++;
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) break;
    const char *close = at[1] == '/' ? "\n" : "*/", *end = strstr(at + 2, close);
    at = end ? end + strlen(close) : at + strlen(at);
  }
  const char *end = at;
  if (*at == '"') {
    end = strchrnul(at + 1, '"');
    end += *end != 0;
  }
  while (*at != '"' && *end && is_word(*end)) end++;
  return (Token){at, end > at ? (size_t)(end - at) : *at != 0};
}

typedef struct {
  Token name;
  size_t size, alignment;
  Kind kind;
} Variable;

// Reads qualifiers, a name and its dimensions, and leaves `token` on what follows.
static Variable read_variable(Token *token) {
  Variable variable = {.kind = GLOBAL};
  size_t lanes = 1, alignment = 0;
  bool pointer = false;
  for (; token->start[0] == '.'; *token = after(*token)) {
    const char *text = token->start;
    if (is(*token, ".align")) {
      *token = after(*token);
      if (!pointer) alignment = atol(token->start);
    }
    if (is(*token, ".ptr")) pointer = true;
    if (is(*token, ".texref")) variable.kind = TEXREF;
    if (is(*token, ".surfref")) variable.kind = SURFREF;
    if (text[1] == 'v' && isdigit(text[2])) lanes = atol(text + 2);
    if (text[1] && strchr("bsuf", text[1]) && isdigit(text[2])) variable.size = atol(text + 2) / 8;
  }
  variable.size *= lanes;
  variable.alignment = alignment ? alignment : variable.size ? variable.size : 1;
  variable.name = *token;
  for (*token = after(*token); is(*token, "["); *token = after(*token)) {
    *token = after(*token);
    variable.size *= atol(token->start);
    if (!is(*token, "]")) *token = after(*token);
  }
  return variable;
}

static Result read_entry(Object *module, Token *token) {
  *token = after(*token);
  Function *function = add_function(module, token->start, token->length);
  size_t offset = 0;
  for (*token = after(*token); !is(*token, "{") && !is(*token, ";"); *token = after(*token)) {
    REQUIRE(token->length && function->count < MAX_PARAMETERS, INVALID_PTX);
    if (is(*token, ".param")) {
      Variable parameter = read_variable(token);
      offset = (offset + parameter.alignment - 1) / parameter.alignment * parameter.alignment;
      function->parameters[function->count].offset = offset;
      function->parameters[function->count++].size = parameter.size;
      offset += parameter.size;
    } else if (is(*token, ".maxntid")) {
      int x = 1, y = 1, z = 1;
      sscanf(after(*token).start, "%d , %d , %d", &x, &y, &z);
      function->attributes[0] = x * y * z;
    }
  }
  return OK;
}

// PTX 7.4 came with CUDA 11.4, 8.0 with 12.0, and so on.
static Result check_version(Token token) {
  int major, minor;
  REQUIRE(sscanf(token.start, "%d.%d", &major, &minor) == 2, INVALID_PTX);
  return (major + 4) * 1000 + (minor - (major == 8 && minor == 7)) * 10 <= settings.version
             ? OK
             : UNSUPPORTED_PTX_VERSION;
}

Result read_ptx(Object *module, const char *text) {
  Token token = after((Token){text, 0});
  REQUIRE(is(token, ".version"), INVALID_IMAGE);
  TRY(check_version(after(token)));
  for (const char *letter = text; *letter; letter++) REQUIRE(isascii(*letter), INVALID_PTX);
  int depth = 0, target;
  Token last = token;
  for (; token.length; last = token, token = after(token)) {
    if (depth == 0 && is(token, ".target")) {
      REQUIRE(sscanf(after(token).start, "sm_%d", &target) == 1, INVALID_PTX);
      REQUIRE(target <= 10 * settings.attributes[75] + settings.attributes[76], INVALID_PTX);
    } else if (depth == 0 && is(token, ".entry")) {
      TRY(read_entry(module, &token));
    } else if (depth == 0 && (is(token, ".global") || is(token, ".const"))) {
      Variable variable = read_variable(&token);
      if (variable.kind == GLOBAL) {
        add_global(module, variable.name.start, variable.name.length, variable.size);
      } else {
        add_reference(module, variable.kind, variable.name.start, variable.name.length);
      }
    }
    depth += is(token, "{") - is(token, "}");
  }
  return depth == 0 && last.start[0] != '.' ? OK : INVALID_PTX;
}
