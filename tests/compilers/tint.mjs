// Checks WGSL with Tint, Chromium's compiler, on a device with subgroups.
// Standard input is a JSON array of shaders. The output is an array of their errors, "" for none.

import { text } from 'node:stream/consumers';
import { create } from 'webgpu';

// Dawn's null backend has every feature, and needs no driver.
const gpu = create(['backend=null']);
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error('Dawn has no null backend');
const device = await adapter.requestDevice({ requiredFeatures: ['subgroups'] });

/** @type {string[]} */
const shaders = JSON.parse(await text(process.stdin));
/** @type {string[]} */
const errors = [];
for (const code of shaders) {
    device.pushErrorScope('validation');
    device.createShaderModule({ code });
    errors.push((await device.popErrorScope())?.message ?? '');
}
// Node would not end by itself while `gpu` lives.
process.stdout.write(JSON.stringify(errors), () => process.exit(gpu ? 0 : 1));
