import { messageOf, StepContext } from './step';
import { Acknowledgements } from '../../lib/cluster/acknowledgements';
import { Cluster } from '../../lib/cluster/model';
import { readStepInput } from '../../lib/formats/step-input/read';
import { AppView } from '../../lib/formats/steps/app-view';
import { CheckProperties } from '../../lib/formats/steps/properties';
import { ANYTHING } from '../../lib/network/unknown-text';

/** What both network checks work from. */
export interface Check<Properties extends CheckProperties = CheckProperties> extends StepContext {
  readonly properties: Properties;
  readonly cluster: Cluster;
  readonly view: AppView;
  readonly acknowledgements: Acknowledgements;
  /** On an Update, the view of the deployment before. Absent if either deployment has none. */
  readonly previousView?: AppView;
}

/** Format 1 has no view of the app, so we must assume that the deployment may be making any part of the network. */
const UNKNOWN_VIEW: AppView = {
  makes: { 'vpc': 1, 'routes': 1, 'acls': 1, 'security-groups': 1, 'endpoints': 1 },
  endpointServices: [ANYTHING],
  dnsZones: [],
  subnets: [],
  warnings: [],
};

/** Throws if one of the required properties is missing. */
export function readCheck<Properties extends CheckProperties>(context: StepContext, required: (keyof Properties)[]): Check<Properties> {
  const { event } = context;
  const properties = (event.ResourceProperties ?? {}) as unknown as Properties;
  const absent = required.filter((name) => !properties[name]);
  if (absent.length > 0) throw new Error(`its input has no ${absent.join(', ')}`);
  const app = readStepInput(properties);
  if (!app) throw new Error('synth could not work out what the cluster needs');
  const { cluster, view = UNKNOWN_VIEW } = app;
  return {
    ...context,
    properties,
    cluster,
    view,
    acknowledgements: new Acknowledgements(properties.Acknowledged, view.subnetNames),
    previousView: app.view && previousViewOf(context),
  };
}

/** The old properties only tell what the update removes. If they cannot be read, as when a later release wrote them, the check still runs. */
function previousViewOf({ event, log }: StepContext): AppView | undefined {
  try {
    return event.RequestType === 'Update' ? readStepInput((event.OldResourceProperties ?? {}) as Partial<CheckProperties>)?.view : undefined;
  } catch (error) {
    log(`Not checked: what this update removes, because the input of the deployment before could not be read (${messageOf(error)}).`);
    return undefined;
  }
}
