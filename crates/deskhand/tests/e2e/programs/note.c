// Writes a note through both halves of the C library. Its argument is the `act` call that saves it.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "deskhand.h"

static void call(const Deskhand *hands, const char *tool, const char *arguments, const char *expected) {
  char *result = deskhand_call(hands, tool, arguments);
  puts(result);
  assert(strstr(result, expected));
  deskhand_free(result);
}

// Copies the ref of the first text field in a snapshot.
static void find_field(const char *snapshot, char ref[64]) {
  const char *field = strstr(snapshot, "\"role\":\"textfield\"");
  assert(field);
  while (*field != '{') field--;
  int found = sscanf(strstr(field, "\"ref_id\":"), "\"ref_id\":\"%63[^\"]", ref);
  assert(found == 1);
}

int main(int count, const char *const words[]) {
  assert(count == 3 && deskhand_abi_version() == DESKHAND_ABI_VERSION);
  char *out = NULL;
  const Deskhand *none = deskhand_create("no-such-set", &out);
  assert(!none && strstr(out, "no-such-set"));
  deskhand_free(out);
  Deskhand *hands = deskhand_create(NULL, NULL);
  call(NULL, "look", NULL, "The handle is null");
  call(hands, "look", "{", "INVALID_ARGS");
  call(hands, "look", "\xff", "not UTF-8");
  call(hands, "act", words[1], "\"ok\":true");

  int newer = ad_init(AD_ABI_VERSION_MAJOR + 1), same = ad_init(AD_ABI_VERSION_MAJOR);
  assert(newer == -10 && same == 0);
  AdAdapter *adapter = ad_adapter_create();
  int code = ad_snapshot(adapter, "mousepad", 0, 10, true, true, &out);
  assert(code == 0);
  char ref[64];
  find_field(out, ref);
  ad_free_string(out);
  AdAction action = {.kind = 4, .text = "--来自 C"};
  code = ad_execute_by_ref(adapter, "@gone:e1", &action, 0, &out);
  assert(code < 0 && strstr(out, "\"ok\":false"));
  ad_free_string(out);
  code = ad_execute_by_ref(adapter, ref, &action, 0, &out);
  assert(code == 0);
  ad_free_string(out);
  AdWaitArgs wait = {.element = ref, .predicate = "value", .value = action.text, .timeout_ms = 30000};
  code = ad_wait(adapter, &wait, &out);
  assert(code == 0);
  ad_free_string(out);
  ad_adapter_destroy(adapter);

  call(hands, "act", words[2], "\"ok\":true");
  deskhand_destroy(hands);
  return 0;
}
