// wgpu creates pipelines with the call that stalls the browser's GPU process, and with it the page.
// In this worker that call starts the asynchronous one, and returns a placeholder for its result.
/* eslint-disable @typescript-eslint/unbound-method -- each is called on its own object */

class Pending {
  ready?: GPUComputePipeline;
  constructor(readonly createNow: () => GPUComputePipeline) {}
}

const compiling: Promise<unknown>[] = [];

export function compileInBackground(): void {
  const { createComputePipeline } = GPUDevice.prototype;
  GPUDevice.prototype.createComputePipeline = function (this: GPUDevice, descriptor) {
    const pending = new Pending(() => createComputePipeline.call(this, descriptor));
    compiling.push(this.createComputePipelineAsync(descriptor).then((pipeline) => (pending.ready = pipeline), () => undefined));
    return pending as unknown as GPUComputePipeline;
  };
  const { setPipeline } = GPUComputePassEncoder.prototype;
  // One that failed is made again, so that the device reports why.
  GPUComputePassEncoder.prototype.setPipeline = function (this: GPUComputePassEncoder, pipeline) {
    const pending = pipeline as unknown as Pending;
    return setPipeline.call(this, (pending.ready ??= pending.createNow()));
  };
}

export async function pipelinesReady(): Promise<void> {
  await Promise.all(compiling.splice(0));
}
