// Compiles HLSL with FXC or DXC, with the flags that wgpu passes. It runs under Wine.
//
// Usage: direct3d.exe fxc|dxc
// A request on standard input is the line "PROFILE ENTRY_POINT BYTES", then that many bytes of HLSL.
// Its answer is the line "CPU_MILLISECONDS BYTES", then that many bytes of errors: none if it compiled.
// After 30 s of CPU time on one request, it ends without an answer.

#define COBJMACROS
#include <windows.h>

#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>

// MinGW has no dxcapi.h. These are the parts of its interfaces that are called here.
typedef struct {
    const void *text;
    SIZE_T bytes;
    UINT code_page;
} DxcBuffer;

typedef struct DxcResult {
    const struct {
        void *query_interface, *add_ref;
        ULONG (*release)(struct DxcResult *);
        HRESULT (*status)(struct DxcResult *, HRESULT *);
        void *object;
        HRESULT (*errors)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;

typedef struct DxcCompiler {
    const struct {
        void *query_interface, *add_ref, *release;
        HRESULT (*compile)(struct DxcCompiler *, const DxcBuffer *, const wchar_t **, UINT, void *, REFIID, DxcResult **);
    } *methods;
} DxcCompiler;

static const GUID DXC_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

typedef struct {
    char profile[16], entry_point[256], *hlsl;
    unsigned bytes;
} Request;

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "direct3d.exe: cannot %s\n", what);
        exit(1);
    }
}

static void *load(const char *library, const char *function) {
    void *found = (void *)GetProcAddress(LoadLibraryA(library), function);
    require(found != NULL, "load the compiler");
    return found;
}

static HRESULT fxc(const Request *request, ID3DBlob **errors) {
    // Under its own name, d3dcompiler_47.dll, Wine would load its imitation instead.
    pD3DCompile compile = load("fxc.dll", "D3DCompile");
    ID3DBlob *code = NULL;
    HRESULT status = compile(request->hlsl, request->bytes, "hlsl", NULL, NULL, request->entry_point, request->profile,
                             D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, errors);
    if (code) ID3D10Blob_Release(code);
    return status;
}

static HRESULT dxc(const Request *request, ID3DBlob **errors) {
    static DxcCompiler *compiler;
    if (!compiler) {
        HRESULT (*create)(REFCLSID, REFIID, DxcCompiler **) = load("dxcompiler.dll", "DxcCreateInstance");
        require(SUCCEEDED(create(&DXC_CLASS, &DXC_COMPILER_3, &compiler)), "start DXC");
    }
    wchar_t profile[16], entry_point[256];
    mbstowcs(profile, request->profile, ARRAYSIZE(profile));
    mbstowcs(entry_point, request->entry_point, ARRAYSIZE(entry_point));
    const wchar_t *flags[] = {L"-E", entry_point, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcBuffer source = {request->hlsl, request->bytes, CP_UTF8};
    DxcResult *result;
    HRESULT status = compiler->methods->compile(compiler, &source, flags, ARRAYSIZE(flags), NULL, &DXC_RESULT, &result);
    require(SUCCEEDED(status), "call DXC");
    result->methods->status(result, &status);
    result->methods->errors(result, errors);
    result->methods->release(result);
    return status;
}

static unsigned cpu_milliseconds(void) {
    FILETIME created, ended, kernel, user;
    require(GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user), "read the CPU time");
    return (((ULONGLONG)user.dwHighDateTime << 32) + user.dwLowDateTime) / 10000;
}

// The CPU time at which the present request began.
static volatile unsigned start;

// FXC can take many minutes over one shader, and cannot be interrupted.
static DWORD WINAPI end_when_hopeless(void *unused) {
    (void)unused;
    for (;;) {
        Sleep(500);
        unsigned began = start;
        if (cpu_milliseconds() - began > 30000) TerminateProcess(GetCurrentProcess(), 1);
    }
    return 0;
}

int main(int count, char **arguments) {
    require(count == 2, "tell which compiler to run");
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    CreateThread(NULL, 0, end_when_hopeless, NULL, 0, NULL);
    char line[512];
    while (fgets(line, sizeof line, stdin)) {
        Request request;
        require(sscanf(line, "%15s %255s %u", request.profile, request.entry_point, &request.bytes) == 3, "parse a request");
        request.hlsl = malloc(request.bytes);
        require(request.hlsl && fread(request.hlsl, 1, request.bytes, stdin) == request.bytes, "read the HLSL");

        ID3DBlob *errors = NULL;
        start = cpu_milliseconds();
        HRESULT status = (strcmp(arguments[1], "fxc") == 0 ? fxc : dxc)(&request, &errors);
        unsigned taken = cpu_milliseconds() - start;

        const char *message = "";
        int bytes = 0;
        if (FAILED(status)) {
            int explained = errors && ID3D10Blob_GetBufferSize(errors) > 1;
            message = explained ? ID3D10Blob_GetBufferPointer(errors) : "error with no message";
            bytes = strnlen(message, explained ? ID3D10Blob_GetBufferSize(errors) : 64);
        }
        printf("%u %d\n", taken, bytes);
        fwrite(message, 1, bytes, stdout);
        fflush(stdout);
        if (errors) ID3D10Blob_Release(errors);
        free(request.hlsl);
    }
    return 0;
}
