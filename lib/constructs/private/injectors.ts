import { IPropertyInjector, PropertyInjectors } from 'aws-cdk-lib';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';

/**
 * Applies the app's property injector to the functions under `scope`, except for two changes that would break them. CDK uses only the
 * nearest injector, so ours calls the app's.
 */
export function keepFunctionsWorking(scope: Construct): void {
  const constructUniqueId = lambda.Function.PROPERTY_INJECTION_ID;
  PropertyInjectors.of(scope).add({
    constructUniqueId,
    inject(ours: lambda.FunctionProps, context): lambda.FunctionProps {
      // CDK refuses a function that has both a log group and `logRetention`.
      const { logRetention, ...injected }: lambda.FunctionProps = injectorAbove(scope, constructUniqueId)?.inject(ours, context) ?? ours;
      // A step that is stopped before its waits have ended would fail a sound deployment.
      const isShorter = !injected.timeout?.isUnresolved() && (injected.timeout?.toSeconds() ?? 0) < (ours.timeout?.toSeconds() ?? 0);
      return { ...injected, timeout: isShorter ? ours.timeout : injected.timeout, logGroup: injected.logGroup ?? ours.logGroup };
    },
  });
}

function injectorAbove({ node }: Construct, constructUniqueId: string): IPropertyInjector | undefined {
  return node.scopes.slice(0, -1).reverse()
    .filter((scope) => PropertyInjectors.hasPropertyInjectors(scope))
    .map((scope) => PropertyInjectors.of(scope).for(constructUniqueId))
    .find(Boolean);
}
