// Dependency injection by tokens and constructor types, as tsyringe and inversify do it.
import { callFunction, construct, invokeMethod } from "../../../engine/core/calls.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { closureOf, filled, Obj, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { itself, table, withMembers } from "../../table.ts";

type Provider = () => Value;

/** All containers of a program are taken as one. */
function container(m: Machine): Obj {
  return m.singleton(container, () => {
    const providers = new Map<Value, Provider[]>();
    const provide = (token: Value, make: Provider): undefined => {
      let made: { value: Value } | undefined;
      const once = () => {
        if (!made) {
          made = { value: filled() };
          made.value = m.loading(make);
        }
        return made.value;
      };
      providers.set(token, [...(providers.get(token) ?? []), once]);
    };
    const instantiate = (type: Value): Value => {
      const types = itemsOf(m, get(m, type, "%design:paramtypes")).map((item) => item.value);
      const count = Math.max(types.length, closureOf(type)?.def.lower().params.length ?? 0);
      const args = Array.from({ length: count }, (_, index) => {
        const all = get(m, type, `%inject all ${index}`);
        return all === undefined ? resolve(get(m, type, `%inject ${index}`) ?? types[index]) : resolveAll(all);
      });
      return construct(m, type, { self: undefined, args });
    };
    const resolve = (token: Value): Value => {
      if (!providers.has(token) && closureOf(token)) provide(token, () => instantiate(token));
      return providers.get(token)?.at(-1)?.() ?? filled();
    };
    const resolveAll = (token: Value) => m.listOf((providers.get(token) ?? []).map((make) => make()));
    const fromProvider = (given: Value): Value => {
      if (!(given instanceof Obj) || closureOf(given)) return instantiate(given);
      if (given.slots.has("useFactory")) return callFunction(m, get(m, given, "useFactory"), handle);
      if (given.slots.has("useToken")) return resolve(get(m, given, "useToken"));
      return given.slots.has("useClass") ? instantiate(get(m, given, "useClass")) : get(m, given, "useValue");
    };
    const scopes = () =>
      withMembers(m, m.object(), table({ "inSingletonScope|inTransientScope|inRequestScope": itself }));
    const binding = (token: Value) =>
      withMembers(
        m,
        m.object(),
        table({
          "to|toSelf": (_, { args }) => provide(token, () => instantiate(args[0] ?? token)) ?? scopes(),
          toConstantValue: (_, { args }) => provide(token, () => args[0]) ?? scopes(),
          toDynamicValue: (_, { args }) =>
            provide(token, () => callFunction(m, args[0], m.object({ container: handle }))) ?? scopes(),
        }),
      );
    const handle: Obj = withMembers(
      m,
      m.object(),
      table({
        "register|registerSingleton|registerType": (_, { self, args: [token, given] }) =>
          provide(token, () => fromProvider(given ?? token)) ?? self,
        registerInstance: (_, { self, args }) => provide(args[0], () => args[1]) ?? self,
        "resolve|get": (_, { args }) => resolve(args[0]),
        "resolveAll|getAll": (_, { args }) => resolveAll(args[0]),
        "isRegistered|isBound": (_, { args }) => providers.has(args[0]),
        bind: (_, { args }) => binding(args[0]),
        "createChildContainer|reset|clearInstances|dispose": itself,
      }),
    );
    return handle;
  });
}

export const INJECTION_NATIVES: Record<string, LibraryNative> = {
  container: (m, call, { path }) =>
    call.constructing ? container(m) : invokeMethod(m, container(m), path.slice(path.lastIndexOf(".") + 1), call),
  inject: (m, { args: [token] }, { path }) =>
    m.native(
      (_, { args: [target, , index] }) =>
        void (
          target instanceof Obj &&
          target.slots.set(`%inject ${/all|multi/i.test(path) ? "all " : ""}${String(index)}`, token)
        ),
    ),
  /** A decorator that leaves what it decorates as it is. */
  decorator: (m) => m.native(() => undefined),
};
