"""Each system's mock, and the calls to try on it.

The mocks answer as the servers' code expects. They check no signature, and were not compared with a real system.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .mock import Request
from .model import Call

ORDER = "SO-1042"
SECRET = "mock-app-secret"


@dataclass
class Case:
    tool: str
    # `{work}` in a value stands for the workspace.
    arguments: dict[str, Any]
    asks: bool
    # A part of the path that the mock gets once the call runs, or None if it must get nothing.
    reaches: str | None
    # A part of the result once the call runs.
    tells: str = ""


@dataclass
class System:
    template: str
    answer: Callable[[Request], object]
    # `{mock}` stands for the mock's address, and `{modules}` for the folder with the stand-in for COM.
    variables: dict[str, str]
    cases: list[Case]
    first_calls: list[Call] = field(default_factory=list)
    # Whether the server sends this request by itself, whatever is called.
    is_routine: Callable[[Request], bool] = lambda _: False


def sap(request: Request) -> object:
    return {"text": ORDER}


def kingdee(request: Request) -> object:
    if ".ExecuteBillQuery." in request.path:
        return [[ORDER]]
    if ".BillQuery." in request.path:
        return [{"FBillNo": ORDER}]
    # The secret is repeated, as in a careless error, to see that it is masked.
    return {"Result": {"ResponseStatus": {"IsSuccess": True}, "Number": ORDER, "Note": SECRET}}


def yonyou(request: Request) -> object:
    data: dict[str, object]
    if request.path.endswith("/getGatewayAddress"):
        data = {"gatewayUrl": request.origin, "tokenUrl": request.origin}
    elif request.path.endswith("/getAccessToken"):
        data = {"access_token": "mock-token", "expire": 7200}
    else:
        data = {"recordCount": 1, "recordList": [{"code": ORDER, "oriSum": 250, "qty": 1}]}
    return {"code": "00000", "data": data}


FORM = {"form_id": "SAL_SaleOrder"}
QUERY = FORM | {"field_keys": "FBillNo"}
BILL = FORM | {"numbers": ORDER}
EXPORT = QUERY | {"output_path": "{work}/orders.ndjson"}
MONTH = {"date_from": "2026-01-01", "date_to": "2026-02-01"}
APPROVAL = {"form_key": "sales_order", "bill_id": ORDER, "decision": "approve", "confirm": True}

SYSTEMS = [
    System(
        "sap",
        sap,
        {"SAP_MOCK_URL": "{mock}", "PYTHONPATH": "{modules}"},
        [
            Case("sap_read_field", {"field_id": "wnd[0]/usr/txtORDER"}, False, "/read", ORDER),
            Case("sap_get_screen_info", {}, False, "/read", "FB50"),
            Case("sap_press_button", {"button_id": "wnd[0]/usr/btnPOST"}, True, "/press", "pressed"),
            # For the toolbar's Save button, the server also sends a form, which `--yes` does not fill in.
            Case("sap_press_button", {"button_id": "wnd[0]/tbar[0]/btn[11]"}, True, None, "declined"),
            # The server marks these two read-only.
            Case("sap_connect", {"system_description": "Test"}, True, "/open", "TST"),
            Case("sap_set_policy_profile", {"profile": "full"}, True, None, "full"),
        ],
        first_calls=[("sap_connect_existing", {})],
    ),
    System(
        "kingdee",
        kingdee,
        {
            "KINGDEE_URL": "{mock}/k3cloud/",
            "KINGDEE_ACCOUNT_ID": "1",
            "KINGDEE_USER": "clerk",
            "KINGDEE_APP_ID": "app",
            "KINGDEE_APP_SECRET": SECRET,
        },
        [
            Case("query_bill_json", QUERY, False, ".BillQuery.", ORDER),
            Case("view_bill", FORM | {"number": ORDER}, False, ".View.", "[secret]"),
            Case("save_bill", FORM | {"model_data": '{"FNote": "new"}'}, True, ".Save.", ORDER),
            Case("audit_bill", BILL, True, ".Audit.", ORDER),
            Case("delete_bill", BILL, True, ".Delete.", ORDER),
            Case("query_bill_range", EXPORT | MONTH | {"date_field": "FDate"}, True, ".BillQuery.", "bytes"),
        ],
        # The server tries its credentials on one material when it starts.
        is_routine=lambda request: "BD_MATERIAL" in str(request.body),
    ),
    System(
        "yonyou",
        yonyou,
        {
            "YONYOU_DISCOVERY_URL": "{mock}",
            "YONYOU_TOKEN_URL": "{mock}",
            "YONYOU_GATEWAY_URL": "{mock}",
            "YONYOU_TENANT_ID": "1",
            "YONYOU_APP_KEY": "mock-app-key",
            "YONYOU_APP_SECRET": SECRET,
            "COMPANY_INFO_PROVIDER": "",
        },
        [
            Case("erp_query_sales_orders", MONTH, False, "/voucherorder/list", ORDER),
            # This is the server's only posting tool, and it is not implemented for Yonyou.
            Case("erp_approve_document", APPROVAL, True, None, "YonSuite"),
            Case("erp_self_update", {"confirm": False}, True, None, "VERSION_PIN"),
            # The server marks this one read-only. With no provider set, it contacts nobody.
            Case("query_company_info", {"company_name": "Test"}, True, None, "COMPANY_INFO_PROVIDER"),
        ],
    ),
]
