// The types of `belfry/worker`. A project only passes these on to wrangler, so they need none of the runtime's types.

type ExportedClass = abstract new (context: never, env: never) => object;

export const Dispatcher: ExportedClass;
export const Directory: ExportedClass;
export const Keyring: ExportedClass;
export const Lane: ExportedClass;
export const Notifier: ExportedClass;
export const Subscription: ExportedClass;

declare const worker: {
  fetch(request: Request, env: object, context: object): Response | Promise<Response>;
  scheduled(controller: object, env: object, context: object): Promise<void>;
};

export default worker;
