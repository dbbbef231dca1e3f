// build/out/process.node; lib/driver/process-addon.ts gives its types.
#include "process.h"

#include <node_api.h>
#include <string.h>

static int32_t integerArgument(napi_env env, napi_callback_info call) {
  size_t count = 1;
  napi_value argument;
  int32_t value = 0;
  napi_get_cb_info(env, call, &count, &argument, NULL, NULL);
  napi_get_value_int32(env, argument, &value);
  return value;
}

static napi_value callAdoptCaller(napi_env, napi_callback_info) {
  adoptCaller();
  return NULL;
}

static napi_value callStartServing(napi_env env, napi_callback_info) {
  if (!startServing())
    napi_throw_error(env, NULL, "this process cannot serve as a worker");
  return NULL;
}

static napi_value callAwaitJob(napi_env env, napi_callback_info call) {
  Arguments arguments;
  WaitOutcome outcome = awaitJob(integerArgument(env, call), &arguments);
  if (outcome == WAIT_BROKEN)
    napi_throw_error(env, NULL, "the worker could not receive a job");
  if (outcome != WAIT_TOOK_JOB)
    return NULL;
  const char *last = arguments.values[arguments.count - 1];
  napi_value bytes;
  napi_create_buffer_copy(env, last + strlen(last) + 1 - arguments.values[0], arguments.values[0], NULL,
                          &bytes);
  return bytes;
}

static napi_value callEndJob(napi_env env, napi_callback_info call) {
  endJob(integerArgument(env, call));
  return NULL;
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "adoptCaller", .method = callAdoptCaller},
      {.utf8name = "startServing", .method = callStartServing},
      {.utf8name = "awaitJob", .method = callAwaitJob},
      {.utf8name = "endJob", .method = callEndJob},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof functions[0], functions);
  return exports;
}
