#ifndef DESKHAND_H
#define DESKHAND_H

// Generated. To renew it: BLESS=1 cargo test -p deskhand-ffi

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Rises only with a change that breaks callers.
#define DESKHAND_ABI_VERSION 1

// The version of agent-desktop's ABI that the `ad_` functions keep.
#define AD_ABI_VERSION_MAJOR 7

// The desktop, for the `ad_` functions.
typedef struct AdAdapter AdAdapter;

// A toolbox, behind the user's rules.
typedef struct Deskhand Deskhand;

// What `ad_execute_by_ref` does. Zero it first.
typedef struct AdAction {
  // 0 click, 1 double-click, 2 right-click, 3 triple-click, 4 set a value, 5 focus, 6 expand,
  // 7 collapse, 8 select, 9 toggle, 10 check, 11 uncheck, 12 scroll, 13 scroll to, 17 type,
  // 18 clear, 19 hover.
  int32_t kind;
  // For setting, selecting and typing.
  const char *text;
  // For scrolling: 0 up, 1 down, 2 left, 3 right.
  int32_t direction;
  // For scrolling.
  uint32_t amount;
  // agent-desktop's fields for keys and drags, which are not read.
  uint64_t unused[9];
} AdAction;

// What `ad_wait` waits for. Zero it first; the fields are the flags of `deskhand ui wait`.
typedef struct AdWaitArgs {
  uint64_t ms;
  bool has_ms;
  const char *element;
  const char *window;
  const char *text;
  bool menu;
  bool menu_closed;
  bool notification;
  const char *predicate;
  const char *value;
  const char *action;
  size_t count;
  bool has_count;
  uint64_t timeout_ms;
  const char *app;
} AdWaitArgs;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `DESKHAND_ABI_VERSION`. Call nothing else if it is not the header's.
uint32_t deskhand_abi_version(void);

// Makes a handle with `tools`, written as for `mcp serve --tools`; null means the desktop and script
// tools. On failure returns null and, unless `error` is null, puts there a text for `deskhand_free`.
//
// # Safety
//
// `tools` is null or a C string, and `error` is null or writable.
struct Deskhand *deskhand_create(const char *tools,
                                 char **error);

// A JSON array of the handle's tools, each with `name`, `description` and `schema`. Free it with
// `deskhand_free`.
//
// # Safety
//
// `handle` is null or from `deskhand_create`, and not destroyed.
char *deskhand_tools(const struct Deskhand *handle);

// Calls `tool` with `arguments`, a JSON object or null, and waits for it. The result is never null:
// it is a JSON object with `ok` and `text`. Free it with `deskhand_free`.
//
// # Safety
//
// `handle` is null or from `deskhand_create`, and not destroyed. The others are null or C strings.
char *deskhand_call(const struct Deskhand *handle, const char *tool, const char *arguments);

// Frees a text that this library returned.
//
// # Safety
//
// `text` is null or from this library, and is not used again.
void deskhand_free(char *text);

// Ends a handle, and the commands and servers that it started. Apps that it opened stay open.
//
// # Safety
//
// `handle` is null or from `deskhand_create`. No call on it is under way, and none follows.
void deskhand_destroy(struct Deskhand *handle);

// The library's `AD_ABI_VERSION_MAJOR`.
uint32_t ad_abi_version(void);

// Returns 0 if the library keeps the version `expected_major`.
int32_t ad_init(uint32_t expected_major);

// Makes an adapter, or returns null if the settings cannot be read.
struct AdAdapter *ad_adapter_create(void);

// Like `ad_adapter_create`, with refs and traces kept apart under `session`.
//
// # Safety
//
// `session` is null or a C string.
struct AdAdapter *ad_adapter_create_with_session(const char *session);

// Ends an adapter.
//
// # Safety
//
// `adapter` is null or living. No call on it is under way, and none follows.
void ad_adapter_destroy(struct AdAdapter *adapter);

// Frees an envelope.
//
// # Safety
//
// `envelope` is null or from this library, and is not used again.
void ad_free_string(char *envelope);

// `ui version`. Like the functions below, it returns 0 or a negative code, and either way puts an
// envelope in `out`, for `ad_free_string`.
//
// # Safety
//
// `out` is null or writable.
int32_t ad_version(char **out);

// `ui status`.
//
// # Safety
//
// Here and below, each pointer is null or valid for the length of the call.
int32_t ad_status(const struct AdAdapter *adapter, char **out);

// `ui snapshot`. `surface` is 0 window, 1 focused, 2 menu, 3 menubar, 4 sheet, 5 popover or 6 alert.
//
// # Safety
//
// See `ad_status`.
int32_t ad_snapshot(const struct AdAdapter *adapter,
                    const char *app,
                    int32_t surface,
                    uint8_t max_depth,
                    bool interactive_only,
                    bool compact,
                    char **out);

// Acts on a ref from `ad_snapshot`. A `policy` of 0 uses no real input; 1 and 2 may.
//
// # Safety
//
// See `ad_status`.
int32_t ad_execute_by_ref(const struct AdAdapter *adapter,
                          const char *ref_id,
                          const struct AdAction *action,
                          int32_t policy,
                          char **out);

// Like `ad_execute_by_ref`, with the time that the element gets to become ready; -1 is the usual.
//
// # Safety
//
// See `ad_status`.
int32_t ad_execute_by_ref_timeout(const struct AdAdapter *adapter,
                                  const char *ref_id,
                                  const struct AdAction *action,
                                  int32_t policy,
                                  int64_t timeout_ms,
                                  char **out);

// `ui wait`.
//
// # Safety
//
// See `ad_status`.
int32_t ad_wait(const struct AdAdapter *adapter, const struct AdWaitArgs *args, char **out);

// `ui trace show`, for the adapter's session. A `limit` of 0 means all, and a negative one the usual.
//
// # Safety
//
// See `ad_status`.
int32_t ad_trace_show(const struct AdAdapter *adapter,
                      int32_t limit,
                      const char *event_prefix,
                      char **out);

// `ui trace export`, for the adapter's session.
//
// # Safety
//
// See `ad_status`.
int32_t ad_trace_export(const struct AdAdapter *adapter,
                        int32_t limit,
                        const char *out_path,
                        char **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DESKHAND_H */
