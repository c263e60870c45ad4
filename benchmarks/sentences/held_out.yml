# The held-out set of the benchmark `sentences`: 300 descriptions of 20 invented tables and their columns.
#
# WHOEVER CHANGES THE READER OF SENTENCES MUST NOT OPEN OR SEARCH THIS FILE. If you are that person, stop here.
# Its figure says how dq does on wording that it was not written for, and means nothing once the rules fit it.
#
# The set is model-written and model-labelled, and was written without sight of dq's source, tests or docs.
# The benchmark verifies each true or false label with its query. labelled.py describes the format.

tables:
- name: dim_properties
  sql: |
    select
      100+i as property_id,
      case when i=44 then 'LON7' else chr((65+i%26)::int)||chr((65+i//26)::int)||'H'||lpad(i::varchar,2,'0') end as property_code,
      ['Harbourlight','Nook','Marlowe House','Wayfare'][i%4+1] as brand,
      case when i in (9,31) then 'GBR' else ['GB','IE','FR','PT','NL'][i%5+1] end as country_code,
      2+i%4 as star_rating,
      40+i*7%260 as room_count,
      case when i=12 then 400 else 2+i%9 end as accessible_room_count,
      case when i%19=0 then 'leased' else ['owned','managed','franchised'][i%3+1] end as operating_model,
      case when operating_model='franchised' then (0.04+i%4*0.005)::decimal(5,3) end as franchise_fee_rate,
      date '2004-03-01'+(i*97)::int as opened_on,
      case when i=20 then opened_on-45 when i%10=0 then opened_on+1400 end as closed_on,
      round(38.5+i*0.27,4)::double as latitude,
      case when i in (5,38,52) then null else 'gm.'||i||'@harbourlight.example' end as general_manager_email,
      case when i%3=0 then 'OP-'||(i*13%17) end as legacy_pms_ref
    from range(1, 61) r(i)
  description:
    text: Every hotel we operate or franchise, one line each. Closed hotels stay in the table.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from dim_properties where property_id is not null group by property_id having count(*) > 1)
  columns:
  - name: property_id
    text: Primary key, assigned by the central reservations team when the contract is signed.
    truth: true
    kind: unique
    counterexamples: select count(*) - count(distinct property_id) from dim_properties
  - name: property_code
    text: Five-character mnemonic that front desk staff use to look the hotel up.
    truth: false
    kind: format
    counterexamples: select count(*) from dim_properties where length(property_code)<>5
  - name: brand
    text: Brand the hotel trades under (Nook, Wayfare, etc.).
    truth: null
    kind: definition
  - name: country_code
    text: Where the hotel is, as an ISO 3166-1 alpha-2 code.
    truth: false
    kind: format
    counterexamples: select count(*) from dim_properties where length(country_code)<>2
  - name: star_rating
    text: Official tourist board classification, from one to five stars.
    truth: true
    kind: scale
    counterexamples: select count(*) from dim_properties where star_rating not between 1 and 5
  - name: room_count
    text: Sellable rooms, always a positive number. Hotels with more than 200 get a dedicated revenue manager.
    truth: true
    kind: sign
    counterexamples: select count(*) from dim_properties where room_count<=0
  - name: accessible_room_count
    text: Rooms with step-free access. These are a subset of `room_count`, so this cannot be the larger of the two.
    truth: false
    kind: order
    counterexamples: select count(*) from dim_properties where accessible_room_count>room_count
  - name: operating_model
    text: A hotel is either owned, managed or franchised.
    truth: false
    kind: one_of
    counterexamples: select count(*) from dim_properties where operating_model not in ('owned','managed','franchised')
  - name: franchise_fee_rate
    text: Royalty we take on room revenue. Filled in for franchised hotels only.
    truth: true
    kind: conditional
    counterexamples: select count(*) from dim_properties where franchise_fee_rate is not null and operating_model<>'franchised'
  - name: opened_on
    text: First night the hotel took paying guests under one of our brands. The building itself may be much older.
    truth: null
    kind: definition
  - name: closed_on
    text: Last trading day, if the hotel has shut. Falls after the opening date.
    truth: false
    kind: order
    counterexamples: select count(*) from dim_properties where closed_on<=opened_on
  - name: latitude
    text: WGS84 latitude of the main entrance in decimal degrees (-90 to 90).
    truth: true
    kind: range
    counterexamples: select count(*) from dim_properties where latitude not between -90 and 90
  - name: general_manager_email
    text: Who gets the nightly flash report. Every property has one on file.
    truth: false
    kind: required
    counterexamples: select count(*) from dim_properties where general_manager_email is null
  - name: legacy_pms_ref
    text: Was the primary key in the old property management system until the 2021 migration; kept for lookups.
    truth: null
    kind: definition
- name: fct_reservations
  sql: |
    select
      'R'||(700000+case when i in (90,170) then i-1 else i end) as confirmation_number,
      case when i%73=0 then 999 else 101+i%60 end as property_id,
      5000+i*7%140 as guest_id,
      timestamp '2024-01-03 08:12:00'+to_minutes(i*1931) as booked_at,
      booked_at::date+(i%40)::int as check_in_date,
      check_in_date+(1+i%6)::int as check_out_date,
      1+i%6+(i%55=0)::int as nights,
      case when i%9=0 then 'cancelled' when i%31=0 then 'no_show' when i%4=0 then 'confirmed' else 'checked_out' end as status,
      case when status='cancelled' or i in (14,101) then booked_at+interval 3 hour end as cancelled_at,
      (79+i*11%190)::decimal(10,2) as nightly_rate,
      nightly_rate*nights as room_revenue,
      case when i in (33,166) then 0 else 1+i%3 end as adults,
      ['web','app','ota','gds','phone','walk_in'][i%6+1] as channel,
      (i%3>0)::int as is_refundable
    from range(1, 221) r(i)
  description:
    text: Bookings across all channels, at the grain of one record per confirmation number.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from fct_reservations where confirmation_number is not null group by confirmation_number having count(*) > 1)
  columns:
  - name: confirmation_number
    text: 'What the guest sees on their email: the letter R followed by six digits.'
    truth: true
    kind: format
    counterexamples: select count(*) from fct_reservations where not regexp_full_match(confirmation_number,'R[0-9]{6}')
  - name: property_id
    text: The hotel booked. Foreign key to `dim_properties`.
    truth: false
    kind: reference
    counterexamples: select count(*) from fct_reservations where property_id not in (select property_id from dim_properties)
  - name: guest_id
    text: Unique identifier of the guest in the loyalty platform.
    truth: null
    kind: definition
  - name: booked_at
    text: When the booking reached us (UTC). Populated on all rows, including walk-ins.
    truth: true
    kind: required
    counterexamples: select count(*) from fct_reservations where booked_at is null
  - name: check_in_date
    text: Arrival date. Same day as the booking or later.
    truth: true
    kind: order
    counterexamples: select count(*) from fct_reservations where check_in_date<booked_at::date
  - name: check_out_date
    text: Departure date; strictly greater than check_in_date because day-use rooms are sold elsewhere.
    truth: true
    kind: order
    counterexamples: select count(*) from fct_reservations where check_out_date<=check_in_date
  - name: nights
    text: Length of stay, i.e. the number of days between check-in and check-out.
    truth: false
    kind: formula
    counterexamples: select count(*) from fct_reservations where nights<>check_out_date-check_in_date
  - name: status
    text: |-
      Where the booking stands.

      - `confirmed`: guest has not arrived yet
      - `checked_out`: stay is complete
      - `cancelled`: called off by the guest or the hotel
    truth: false
    kind: one_of
    counterexamples: select count(*) from fct_reservations where status not in ('confirmed','checked_out','cancelled')
  - name: cancelled_at
    text: Time of cancellation. Null unless the status is `cancelled`.
    truth: false
    kind: conditional
    counterexamples: select count(*) from fct_reservations where cancelled_at is not null and status<>'cancelled'
  - name: nightly_rate
    text: Average price per night before tax. Typically 90 to 200, though event weekends go well above that.
    truth: null
    kind: definition
  - name: room_revenue
    text: Nightly rate times nights. Excludes breakfast and parking.
    truth: true
    kind: formula
    counterexamples: select count(*) from fct_reservations where room_revenue<>nightly_rate*nights
  - name: adults
    text: Guests aged 18 or over on the booking; there is at least 1.
    truth: false
    kind: range
    counterexamples: select count(*) from fct_reservations where adults<1
  - name: channel
    text: How the booking came in, for instance `web`, `app` or `ota`.
    truth: null
    kind: definition
  - name: is_refundable
    text: 1 when the rate plan allows free cancellation, otherwise 0.
    truth: true
    kind: flag
    counterexamples: select count(*) from fct_reservations where is_refundable not in (0,1) or is_refundable is null
- name: stg_meterhub__readings
  sql: |
    select
      case when i%20=7 then 'e' else 'E' end||'6S'||(40100+i%20) as meter_serial,
      date '2024-10-01'+((i-1)//20)::int as reading_date,
      (1900012340000+i%20*37)::varchar as supply_point_number,
      (12000+i*31.5)::decimal(12,1) as opening_register,
      (opening_register+case when i in (61,188) then -14 else 3+i%17 end)::decimal(12,1) as closing_register,
      closing_register-opening_register as consumption_kwh,
      case when i%59=0 then -1.2 when i%5=0 then i%7*0.8 else 0 end::decimal(8,2) as export_kwh,
      case when i%47=0 then 'D' else ['A','A','A','E','C'][i%5+1] end as read_type,
      case when read_type='E' then ['profile','prior_year'][i%2+1] end as estimation_method,
      case when i between 41 and 44 then 50 else 48-i%3 end as intervals_received,
      (0.82+i%18*0.01)::double as power_factor,
      -55-i%50 as signal_dbm,
      case when i>234 then 2.4+i%3 end::double as gas_volume_m3,
      reading_date+interval 27 hour as _loaded_at
    from range(1, 241) r(i)
  description:
    text: Daily smart meter reads from the head-end system. A meter appears at most once per reading date.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from stg_meterhub__readings group by meter_serial, reading_date having count(*) > 1)
  columns:
  - name: meter_serial
    text: Serial printed on the meter's faceplate, upper-cased in staging.
    truth: false
    kind: case
    counterexamples: select count(*) from stg_meterhub__readings where meter_serial<>upper(meter_serial)
  - name: reading_date
    text: Settlement day of the read. The feed holds nothing earlier than 2023-01-01.
    truth: true
    kind: range
    counterexamples: select count(*) from stg_meterhub__readings where reading_date<date '2023-01-01'
  - name: supply_point_number
    text: 13-digit number of the supply point, kept as a string.
    truth: true
    kind: format
    counterexamples: select count(*) from stg_meterhub__readings where not regexp_full_match(supply_point_number,'[0-9]{13}')
  - name: opening_register
    text: Register value at midnight. The physical dial rolls over after 99999.
    truth: null
    kind: definition
  - name: closing_register
    text: Register value at the end of the day (>= opening_register).
    truth: false
    kind: order
    counterexamples: select count(*) from stg_meterhub__readings where closing_register<opening_register
  - name: consumption_kwh
    text: 'Energy used that day: `closing_register - opening_register`.'
    truth: true
    kind: formula
    counterexamples: select count(*) from stg_meterhub__readings where consumption_kwh<>closing_register-opening_register
  - name: export_kwh
    text: Solar generation sent back to the grid. We store it unsigned, so you won't see negatives here.
    truth: false
    kind: sign
    counterexamples: select count(*) from stg_meterhub__readings where export_kwh<0
  - name: read_type
    text: A = actual, E = estimated, C = customer supplied.
    truth: false
    kind: one_of
    counterexamples: select count(*) from stg_meterhub__readings where read_type not in ('A','E','C')
  - name: estimation_method
    text: How the gap was filled. Must be present whenever read_type is 'E'.
    truth: true
    kind: conditional
    counterexamples: select count(*) from stg_meterhub__readings where read_type='E' and estimation_method is null
  - name: intervals_received
    text: How many half-hourly values arrived, out of a maximum of 48.
    truth: false
    kind: range
    counterexamples: select count(*) from stg_meterhub__readings where intervals_received>48
  - name: power_factor
    text: Real over apparent power, a ratio in [0, 1]. Anything below 0.9 attracts a surcharge.
    truth: true
    kind: scale
    counterexamples: select count(*) from stg_meterhub__readings where power_factor not between 0 and 1
  - name: signal_dbm
    text: Radio signal strength at the time of the read. Values closer to zero are better.
    truth: null
    kind: definition
  - name: gas_volume_m3
    text: Placeholder for the dual-fuel rollout. Not populated yet.
    truth: false
    kind: always_null
    counterexamples: select count(*) from stg_meterhub__readings where gas_volume_m3 is not null
  - name: _loaded_at
    text: When the loader wrote this row. Freshness checks warn after 24 hours.
    truth: null
    kind: definition
- name: dim_employees
  sql: |
    select
      2000+i as employee_id,
      'person'||case when i=77 then 12 else i end||'@tallowmere.example' as work_email,
      case when i=1 then null when i in (64,65) then 1877 else 2001+(i-2)//8 end as manager_id,
      case when i=1 then 9 else 1+i%7 end as job_level,
      ['Full-time','Part-time','Full-time','Contractor','Intern'][i%5+1] as employment_type,
      case when i in (21,86) then 60 when employment_type='Part-time' then 0.6 else 1 end::decimal(5,2) as fte,
      date '2016-01-11'+(i*19)::int as hire_date,
      case when i%8=0 then hire_date+(200+i)::int end as termination_date,
      termination_date is null and i not in (41,113) as is_active,
      case when employment_type<>'Contractor' then 28000+job_level*9500 end as base_salary,
      case when i%41=0 then 'CC410' else 'CC-'||(4100+i%9*10) end as cost_center,
      ['Engineering','Sales','Finance','People','Support','Legal'][i%6+1] as department,
      case when i%3=0 then ['Sam','Ola','Bea','Raj'][i%4+1] end as preferred_name,
      'u'||substr(md5(i::varchar),1,6) as username
    from range(1, 151) r(i)
  description:
    text: People data from the HR system, refreshed each morning. Compensation fields are restricted to the People Analytics role.
    truth: null
    kind: definition
  columns:
  - name: employee_id
    text: Number given at hire. No two people share one, and leavers' numbers are not recycled.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from dim_employees where employee_id is not null group by employee_id having count(*) > 1)
  - name: work_email
    text: Company mailbox. Distinct for each employee, so it's safe to join on.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from dim_employees where work_email is not null group by work_email having count(*) > 1)
  - name: manager_id
    text: Line manager; points at another `employee_id` in this same table.
    truth: false
    kind: reference
    counterexamples: select count(*) from dim_employees where manager_id not in (select employee_id from dim_employees)
  - name: job_level
    text: Career framework level, running from 1 (entry) up to 7 (executive).
    truth: false
    kind: range
    counterexamples: select count(*) from dim_employees where job_level not between 1 and 7
  - name: employment_type
    text: 'Accepted values: "Full-time", "Part-time", "Contractor", "Intern". The old "Casual" type was folded into Part-time in 2022.'
    truth: true
    kind: one_of
    counterexamples: select count(*) from dim_employees where employment_type not in ('Full-time','Part-time','Contractor','Intern')
  - name: fte
    text: Contracted hours as a fraction of a full week, where 1.0 is full time and the most anyone can have.
    truth: false
    kind: scale
    counterexamples: select count(*) from dim_employees where fte>1
  - name: hire_date
    text: Mandatory in the HR system and here. For rehires this is the most recent start.
    truth: true
    kind: required
    counterexamples: select count(*) from dim_employees where hire_date is null
  - name: termination_date
    text: Final day on payroll, blank for current staff. Can't precede the hire date.
    truth: true
    kind: order
    counterexamples: select count(*) from dim_employees where termination_date<hire_date
  - name: is_active
    text: True if the person has no termination date, false if they do.
    truth: false
    kind: conditional
    counterexamples: select count(*) from dim_employees where is_active<>(termination_date is null)
  - name: base_salary
    text: Annual gross pay in GBP. Never null, except for contractors, who invoice us instead.
    truth: true
    kind: conditional
    counterexamples: select count(*) from dim_employees where (base_salary is null)<>(employment_type='Contractor')
  - name: cost_center
    text: Finance cost centre in the form CC-NNNN.
    truth: false
    kind: format
    counterexamples: select count(*) from dim_employees where not regexp_full_match(cost_center,'CC-[0-9]{4}')
  - name: department
    text: Top-level org unit such as Engineering or Sales. Each department has one budget holder.
    truth: null
    kind: definition
  - name: preferred_name
    text: What the person likes to be called. Not a required field.
    truth: null
    kind: definition
  - name: username
    text: SSO login, all lower case.
    truth: true
    kind: case
    counterexamples: select count(*) from dim_employees where username<>lower(username)
- name: pharmacy_claim
  sql: |
    select
      'RX'||(880000+(i+1)//2) as claim_id,
      case when i=120 then 1 else 2-i%2 end as claim_line_number,
      case when i%67=0 then null else 'M'||(3000+(i+1)//2%70) end as member_id,
      case when i%29=0 then (93000100+i)::varchar else lpad((93000100+i*17)::varchar,11,'0') end as ndc_code,
      (1400000000+i%35*1013)::varchar as prescriber_npi,
      date '2024-02-01'+i::int as dispensed_date,
      dispensed_date+case when i in (18,19,140) then -6 else 14 end as paid_date,
      [7,14,30,30,90,100][i%6+1] as days_supply,
      (4+i*13%310+0.45)::decimal(10,2) as plan_paid_amount,
      [0,5,10,25][i%4+1]::decimal(10,2) as copay_amount,
      plan_paid_amount+copay_amount+case when i%37=0 then 1.75 else 0 end as allowed_amount,
      case when i%43=0 then 'U' when i%4=0 then 'N' else 'Y' end as generic_flag,
      strftime(paid_date,'%Y%m') as paid_year_month,
      'rxbridge' as data_source
    from range(1, 201) r(i)
  description:
    text: Adjudicated prescription fills from the benefit manager. The primary key is claim_id + claim_line_number.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from pharmacy_claim group by claim_id, claim_line_number having count(*) > 1)
  columns:
  - name: claim_id
    text: Identifier the benefit manager gave the claim. Repeats when a claim has several lines.
    truth: null
    kind: definition
  - name: claim_line_number
    text: Position of the line within its claim, counting from 1.
    truth: true
    kind: range
    counterexamples: select count(*) from pharmacy_claim where claim_line_number<1
  - name: member_id
    text: The covered person. This field should not contain nulls.
    truth: false
    kind: required
    counterexamples: select count(*) from pharmacy_claim where member_id is null
  - name: ndc_code
    text: National Drug Code, normalized to 11 digits with leading zeros and no hyphens.
    truth: false
    kind: format
    counterexamples: select count(*) from pharmacy_claim where length(ndc_code)<>11
  - name: prescriber_npi
    text: Ten-digit NPI that uniquely identifies the prescribing clinician.
    truth: true
    kind: format
    counterexamples: select count(*) from pharmacy_claim where not regexp_full_match(prescriber_npi,'[0-9]{10}')
  - name: dispensed_date
    text: Date the pharmacy filled the prescription, which is not necessarily when the member picked it up.
    truth: null
    kind: definition
  - name: paid_date
    text: Date the plan reimbursed the pharmacy, on or after the date dispensed.
    truth: false
    kind: order
    counterexamples: select count(*) from pharmacy_claim where paid_date<dispensed_date
  - name: days_supply
    text: Days the fill is meant to last. Usually 30 or 90.
    truth: null
    kind: definition
  - name: plan_paid_amount
    text: What the insurer paid. Zero or more; reversals, which are negative in the raw feed, are netted out upstream.
    truth: true
    kind: sign
    counterexamples: select count(*) from pharmacy_claim where plan_paid_amount<0
  - name: copay_amount
    text: 'Flat member payment in dollars: 0, 5, 10 or 25 depending on the formulary tier.'
    truth: true
    kind: one_of
    counterexamples: select count(*) from pharmacy_claim where copay_amount not in (0,5,10,25)
  - name: allowed_amount
    text: Negotiated price of the fill. Equals the plan paid amount plus the copay.
    truth: false
    kind: formula
    counterexamples: select count(*) from pharmacy_claim where allowed_amount<>plan_paid_amount+copay_amount
  - name: generic_flag
    text: Y/N indicator for whether a generic was dispensed.
    truth: false
    kind: flag
    counterexamples: select count(*) from pharmacy_claim where generic_flag not in ('Y','N')
  - name: paid_year_month
    text: Accounting period, formatted YYYYMM.
    truth: true
    kind: format
    counterexamples: select count(*) from pharmacy_claim where not regexp_full_match(paid_year_month,'20[0-9]{2}(0[1-9]|1[0-2])')
  - name: data_source
    text: Hard-coded to 'rxbridge' until a second benefit manager is onboarded.
    truth: true
    kind: constant
    counterexamples: select count(*) from pharmacy_claim where data_source is distinct from 'rxbridge'
- name: stg_lendwell__loans
  sql: |
    select
      case when i in (50,51,52) then 'MIG-' else 'ln_' end||(41000+i) as loan_id,
      900+i%101 as borrower_id,
      case when i=99 then 62000 else 1000+i*370%39000 end::decimal(12,2) as principal,
      round(principal*0.03,2) as origination_fee,
      principal-case when i%26=0 then 0 else origination_fee end as net_disbursed,
      case when i>126 then 12.9 else 0.069+i%20*0.01 end::double as apr,
      case when i%32=0 then 72 else [24,36,48,60][i%4+1] end as term_months,
      case when i%14<>0 then 580+i*7%250 end as credit_score,
      chr((65+i%5)::int) as risk_grade,
      date '2022-05-02'+(i*5)::int as funded_date,
      case when i%6=0 then i else 0 end as days_past_due,
      days_past_due>=30 as is_delinquent,
      case when i in (71,118) then 'CAD' else 'USD' end as currency,
      null::varchar as ssn
    from range(1, 131) r(i)
  description:
    text: Each record is a single funded loan. Declined applications are filtered out.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from stg_lendwell__loans where loan_id is not null group by loan_id having count(*) > 1)
  columns:
  - name: loan_id
    text: Servicer's reference for the loan. Begins with `ln_`.
    truth: false
    kind: format
    counterexamples: select count(*) from stg_lendwell__loans where not starts_with(loan_id,'ln_')
  - name: borrower_id
    text: The borrower's unique ID; one borrower can hold several loans.
    truth: null
    kind: definition
  - name: principal
    text: Amount lent, which is between $1,000 and $40,000 under our licence.
    truth: false
    kind: range
    counterexamples: select count(*) from stg_lendwell__loans where principal not between 1000 and 40000
  - name: origination_fee
    text: One-off charge of 3% of the principal.
    truth: true
    kind: formula
    counterexamples: select count(*) from stg_lendwell__loans where abs(origination_fee-principal*0.03)>0.005
  - name: net_disbursed
    text: Cash that reached the borrower (principal less origination fee).
    truth: false
    kind: formula
    counterexamples: select count(*) from stg_lendwell__loans where net_disbursed<>principal-origination_fee
  - name: apr
    text: Annual percentage rate expressed as a decimal, e.g. 0.129 for 12.9%.
    truth: false
    kind: scale
    counterexamples: select count(*) from stg_lendwell__loans where apr>1
  - name: term_months
    text: Repayment term. We only write 24, 36, 48 and 60 month loans.
    truth: false
    kind: one_of
    counterexamples: select count(*) from stg_lendwell__loans where term_months not in (24,36,48,60)
  - name: credit_score
    text: Bureau score at application (300–850), or null for thin-file borrowers.
    truth: true
    kind: range
    counterexamples: select count(*) from stg_lendwell__loans where credit_score not between 300 and 850
  - name: risk_grade
    text: Internal grade, a letter from A (safest) through E.
    truth: true
    kind: one_of
    counterexamples: select count(*) from stg_lendwell__loans where risk_grade not in ('A','B','C','D','E')
  - name: funded_date
    text: Day the money left our account. Interest starts accruing the day after.
    truth: null
    kind: definition
  - name: days_past_due
    text: Age of the oldest unpaid instalment. At 30 we report to the bureaus, and at 90 collections takes over.
    truth: null
    kind: definition
  - name: is_delinquent
    text: TRUE when days_past_due is 30 or more.
    truth: true
    kind: conditional
    counterexamples: select count(*) from stg_lendwell__loans where is_delinquent<>(days_past_due>=30)
  - name: currency
    text: Currency of all amounts on the row. Always USD.
    truth: false
    kind: constant
    counterexamples: select count(*) from stg_lendwell__loans where currency<>'USD'
  - name: ssn
    text: Blanked at ingestion for privacy, so this is null on every record.
    truth: true
    kind: always_null
    counterexamples: select count(*) from stg_lendwell__loans where ssn is not null
- name: web_sessions
  sql: |
    select
      md5('s'||case when i in (101,202) then i-100 else i end)::uuid::varchar as session_id,
      md5('d'||i%90)::uuid::varchar as device_id,
      case when i%3=0 then 7000+i%50 end as user_id,
      timestamp '2024-06-01 00:04:10'+to_seconds(i*4111) as started_at,
      started_at+to_seconds(i*37%1500) as ended_at,
      least(i*37%1500,1440) as duration_seconds,
      case when i%52=0 then 0 else 1+i%8 end as page_views,
      page_views=1 as is_bounce,
      case when i%64=0 then 'https://shop.example/sale' else ['/','/sale','/p/kettle','/cart'][i%4+1] end as landing_path,
      case when i%45=0 then 'Facebook' when i%2=0 then ['google','newsletter','bing'][i%3+1] end as utm_source,
      ['desktop','mobile','tablet'][i%3+1] as device_category,
      case when i%80=0 then 112 else i*13%101 end as max_scroll_pct,
      ['en-GB','en','de-DE','pt-BR','fr'][i%5+1] as browser_language,
      '203.0.113.'||(i%250) as ip_address
    from range(1, 261) r(i)
  description:
    text: Sessionised page views from the storefront tracker. A session ends after 30 minutes without activity.
    truth: null
    kind: definition
  columns:
  - name: session_id
    text: Unique key of this table, generated by the tracker.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from web_sessions where session_id is not null group by session_id having count(*) > 1)
  - name: device_id
    text: First-party cookie value (a UUID).
    truth: true
    kind: format
    counterexamples: select count(*) from web_sessions where try_cast(device_id as uuid) is null
  - name: user_id
    text: Account of the visitor, where we could stitch one. Often empty.
    truth: null
    kind: definition
  - name: started_at
    text: Timestamp of the first event, so no later than `ended_at`.
    truth: true
    kind: order
    counterexamples: select count(*) from web_sessions where started_at>ended_at
  - name: ended_at
    text: Timestamp of the last event. Open sessions aren't loaded, which means it is never missing.
    truth: true
    kind: required
    counterexamples: select count(*) from web_sessions where ended_at is null
  - name: duration_seconds
    text: '`datediff(''second'', started_at, ended_at)`'
    truth: false
    kind: formula
    counterexamples: select count(*) from web_sessions where duration_seconds<>date_diff('second',started_at,ended_at)
  - name: page_views
    text: Pages loaded in the session. Greater than zero by construction.
    truth: false
    kind: sign
    counterexamples: select count(*) from web_sessions where page_views<=0
  - name: is_bounce
    text: Whether the session had exactly one page view.
    truth: true
    kind: conditional
    counterexamples: select count(*) from web_sessions where is_bounce<>(page_views=1)
  - name: landing_path
    text: Path of the first page, without scheme or host. It starts with a slash.
    truth: false
    kind: format
    counterexamples: select count(*) from web_sessions where landing_path not like '/%'
  - name: utm_source
    text: Campaign source from the landing URL, lowercased so that it groups cleanly.
    truth: false
    kind: case
    counterexamples: select count(*) from web_sessions where utm_source<>lower(utm_source)
  - name: device_category
    text: desktop | mobile | tablet | other
    truth: true
    kind: one_of
    counterexamples: select count(*) from web_sessions where device_category not in ('desktop','mobile','tablet','other')
  - name: max_scroll_pct
    text: Deepest point reached on any page, as a percentage from 0-100.
    truth: false
    kind: scale
    counterexamples: select count(*) from web_sessions where max_scroll_pct not between 0 and 100
  - name: browser_language
    text: Language the browser asked for, like `en-GB`. Passed through as received, with no validation.
    truth: null
    kind: definition
  - name: ip_address
    text: Client IPv4 address in dotted notation.
    truth: true
    kind: format
    counterexamples: select count(*) from web_sessions where not regexp_full_match(ip_address,'([0-9]{1,3}[.]){3}[0-9]{1,3}')
- name: dim_products
  sql: |
    select
      md5('p'||i) as product_key,
      'GR-'||(10000+case when i=83 then 82 else i end) as sku,
      ['Oat Milk','Rye Loaf','Plum Jam','Basmati Rice','Feta'][i%5+1]||' no. '||i||case when i%27=0 then '  ' else '' end as product_name,
      (5012345000000+i*71)::varchar as barcode,
      ['ambient','chilled','frozen'][i%3+1] as storage_zone,
      case when i=29 then 4 when storage_zone='frozen' then -18 when storage_zone='chilled' then 5 else 25 end as max_storage_temp_c,
      (0.4+i%30*0.21)::decimal(8,2) as unit_cost,
      case when i%36=0 then unit_cost-0.1 else unit_cost*1.4 end::decimal(8,2) as list_price,
      [0,5,20][i%3+1] as vat_rate,
      case when i%24=0 then 0 else 100+i*15 end as net_weight_g,
      case when i%21=0 then null else i%4=0 end as is_organic,
      case when i%4>0 then ['milk','gluten,sesame','nuts,soy'][i%3+1] end as allergens,
      1+i%24 as aisle,
      null::timestamp as deleted_at
    from range(1, 111) r(i)
  description:
    text: Current grocery catalogue with exactly one row for each SKU.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from dim_products where sku is not null group by sku having count(*) > 1)
  columns:
  - name: product_key
    text: Surrogate key (unique, not null).
    truth: true
    kind: unique
    counterexamples: select count(*) - count(distinct product_key) from dim_products
  - name: sku
    text: Stock keeping unit. An item can't be saved without it, so there are no blanks.
    truth: true
    kind: required
    counterexamples: select count(*) from dim_products where sku is null or sku=''
  - name: product_name
    text: Shelf label text, with leading and trailing whitespace removed.
    truth: false
    kind: format
    counterexamples: select count(*) from dim_products where product_name<>trim(product_name)
  - name: barcode
    text: EAN-13 from the packaging. US suppliers send 12-digit UPCs, which we pad to thirteen characters.
    truth: true
    kind: format
    counterexamples: select count(*) from dim_products where length(barcode)<>13
  - name: storage_zone
    text: 'Which of the three warehouse zones holds the item: ambient, chilled or frozen.'
    truth: true
    kind: one_of
    counterexamples: select count(*) from dim_products where storage_zone not in ('ambient','chilled','frozen')
  - name: max_storage_temp_c
    text: Warmest safe temperature. For frozen items this is below zero.
    truth: false
    kind: conditional
    counterexamples: select count(*) from dim_products where storage_zone='frozen' and max_storage_temp_c>=0
  - name: unit_cost
    text: Latest supplier price per selling unit, net of rebates.
    truth: null
    kind: definition
  - name: list_price
    text: Regular shelf price. Never lower than unit cost.
    truth: false
    kind: order
    counterexamples: select count(*) from dim_products where list_price<unit_cost
  - name: vat_rate
    text: VAT in percent (20 means 20%, not 0.2).
    truth: true
    kind: scale
    counterexamples: select count(*) from dim_products where vat_rate not between 0 and 100
  - name: net_weight_g
    text: Weight without packaging, in grams; strictly positive.
    truth: false
    kind: sign
    counterexamples: select count(*) from dim_products where net_weight_g<=0
  - name: is_organic
    text: Certified organic? Either true or false, with unknowns coalesced to false.
    truth: false
    kind: flag
    counterexamples: select count(*) from dim_products where is_organic is null
  - name: allergens
    text: Declared allergens, including milk, gluten and nuts among others.
    truth: null
    kind: definition
  - name: aisle
    text: Aisle in the reference store layout. Aisles 1-3 are nearest the entrance.
    truth: null
    kind: definition
  - name: deleted_at
    text: Soft-deleted products are excluded from this model, leaving this column entirely NULL.
    truth: true
    kind: always_null
    counterexamples: select count(*) from dim_products where deleted_at is not null
- name: fct_order_lines
  sql: |
    select
      60000+(i-1)//4 as order_id,
      1+(i-1)%4 as line_number,
      md5('p'||(1+i%110)) as product_key,
      case when i%70=0 then 'GR-20417' when i%10=0 then 'GR-'||(10001+i%60) end as substitute_sku,
      case when i%61=0 then 0.75 else 1+i%5 end::decimal(6,2) as quantity,
      (0.8+i%25*0.36)::decimal(8,2) as unit_price,
      case when i in (42,210) then 0.5 when i%7=0 then -0.5 else 0 end::decimal(8,2) as discount_amount,
      (quantity*unit_price+discount_amount)::decimal(10,2) as line_total,
      case when i%7=0 and i%49<>0 then 'SAVE'||(i%3+1) end as promo_code,
      case when i%13=0 then 0 else quantity end as picked_quantity,
      case when i%13=0 then 'OUT_OF_STOCK' when i%10=0 then 'SUBSTITUTED' when i%93=0 then 'picked' else 'PICKED' end as fulfilment_status,
      strftime(date '2024-03-04'+((i-1)//4)::int,'%Y%m%d')::int as delivery_date_key,
      case when i>276 then null else 10+(i-1)//4%6 end as store_id,
      case when i%17=0 then 'short date, customer told' end as picker_note
    from range(1, 281) r(i)
  description:
    text: |-
      Online grocery basket contents.

      **Grain:** order_id, line_number
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from fct_order_lines group by order_id, line_number having count(*) > 1)
  columns:
  - name: order_id
    text: Primary key of the order in the commerce platform's own orders table, which is not loaded here.
    truth: null
    kind: definition
  - name: line_number
    text: Sequence of the item in the basket; unique within an order.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from fct_order_lines group by order_id, line_number having count(*) > 1)
  - name: product_key
    text: Joins to dim_products.product_key.
    truth: true
    kind: reference
    counterexamples: select count(*) from fct_order_lines where product_key not in (select product_key from dim_products)
  - name: substitute_sku
    text: Item the picker swapped in, if any. When set, it matches a `sku` in the products dimension.
    truth: false
    kind: reference
    counterexamples: select count(*) from fct_order_lines where substitute_sku not in (select sku from dim_products)
  - name: quantity
    text: Units ordered. Whole numbers only.
    truth: false
    kind: format
    counterexamples: select count(*) from fct_order_lines where quantity<>round(quantity)
  - name: unit_price
    text: Price at checkout, which can differ from today's `list_price` in dim_products.
    truth: null
    kind: definition
  - name: discount_amount
    text: Promotional saving, recorded as a negative amount (0 if there was none).
    truth: false
    kind: sign
    counterexamples: select count(*) from fct_order_lines where discount_amount>0
  - name: line_total
    text: quantity * unit_price + discount_amount, to the penny.
    truth: true
    kind: formula
    counterexamples: select count(*) from fct_order_lines where abs(line_total-(quantity*unit_price+discount_amount))>0.005
  - name: promo_code
    text: Offer applied. Any line with a non-zero discount carries one.
    truth: false
    kind: conditional
    counterexamples: select count(*) from fct_order_lines where discount_amount<>0 and promo_code is null
  - name: picked_quantity
    text: 'Units that went into the tote: at most the quantity ordered.'
    truth: true
    kind: order
    counterexamples: select count(*) from fct_order_lines where picked_quantity>quantity
  - name: fulfilment_status
    text: Outcome of picking. Takes the values `PICKED`, `SUBSTITUTED`, and `OUT_OF_STOCK`.
    truth: false
    kind: one_of
    counterexamples: select count(*) from fct_order_lines where fulfilment_status not in ('PICKED','SUBSTITUTED','OUT_OF_STOCK')
  - name: delivery_date_key
    text: Delivery day as a yyyymmdd integer.
    truth: true
    kind: format
    counterexamples: select count(*) from fct_order_lines where try_strptime(delivery_date_key::varchar,'%Y%m%d') is null
  - name: store_id
    text: Store that picked the order. Always set.
    truth: false
    kind: required
    counterexamples: select count(*) from fct_order_lines where store_id is null
  - name: picker_note
    text: Free text from the handheld. Pickers must always scan the item before they can add a remark.
    truth: null
    kind: definition
- name: int_flights__legs
  sql: |
    select
      'ZQ'||(100+case when i=95 then 94 else i end%30) as flight_number,
      date '2024-08-05'+((i-1)//30)::int as flight_date,
      case when i%58=0 then 'EGPH' else ['EDI','BRS','OPO','BGO','LYS'][i%5+1] end as origin,
      case when i=72 then origin else ['EDI','BRS','OPO','BGO','LYS'][(i+2)%5+1] end as destination,
      flight_date+to_minutes(360+i%30*25) as scheduled_departure_at,
      (i%22=0)::int as is_cancelled,
      case when is_cancelled=0 then scheduled_departure_at+to_minutes(i*7%60-8) end as actual_departure_at,
      date_diff('minute',scheduled_departure_at,actual_departure_at) as departure_delay_minutes,
      [150,180,186][i%3+1] as seats,
      case when i in (31,127) then seats+3 when is_cancelled=1 then 0 else seats-i%55 end as passengers,
      round(passengers/case when i%3=2 then 180 else seats end,3) as load_factor,
      case when is_cancelled=1 then ['W','T','C','S'][i//22%4+1] end as cancellation_code,
      'G-ZQA'||chr((65+i%12)::int) as tail_number,
      isodow(flight_date) as day_of_week
    from range(1, 181) r(i)
  description:
    text: Operated and cancelled sectors. There's one row per flight number per flight date.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from int_flights__legs group by flight_number, flight_date having count(*) > 1)
  columns:
  - name: flight_number
    text: Marketing flight number; matches `^ZQ[0-9]{1,4}$`.
    truth: true
    kind: format
    counterexamples: select count(*) from int_flights__legs where not regexp_full_match(flight_number,'ZQ[0-9]{1,4}')
  - name: flight_date
    text: Scheduled day of operation, local to the departure airport.
    truth: null
    kind: definition
  - name: origin
    text: Three-letter IATA code of the departure airport.
    truth: false
    kind: format
    counterexamples: select count(*) from int_flights__legs where length(origin)<>3
  - name: destination
    text: Arrival airport. Never the same as the origin.
    truth: false
    kind: differs
    counterexamples: select count(*) from int_flights__legs where destination=origin
  - name: scheduled_departure_at
    text: Published off-blocks time. The schedule is frozen 72 hours before departure.
    truth: null
    kind: definition
  - name: is_cancelled
    text: Cancellation indicator (1 = cancelled, 0 = flown).
    truth: true
    kind: flag
    counterexamples: select count(*) from int_flights__legs where is_cancelled not in (0,1)
  - name: actual_departure_at
    text: When the aircraft really pushed back, possibly ahead of schedule. Cancelled flights have no value.
    truth: true
    kind: conditional
    counterexamples: select count(*) from int_flights__legs where is_cancelled=1 and actual_departure_at is not null
  - name: departure_delay_minutes
    text: Actual minus scheduled departure time, in minutes. Negative means it left early.
    truth: true
    kind: formula
    counterexamples: select count(*) from int_flights__legs where departure_delay_minutes<>date_diff('minute',scheduled_departure_at,actual_departure_at)
  - name: seats
    text: Seats fitted. Our certificate does not allow more than 189.
    truth: true
    kind: range
    counterexamples: select count(*) from int_flights__legs where seats>189
  - name: passengers
    text: Boarded headcount; does not exceed the number of seats.
    truth: false
    kind: order
    counterexamples: select count(*) from int_flights__legs where passengers>seats
  - name: load_factor
    text: Passengers divided by seats.
    truth: false
    kind: formula
    counterexamples: select count(*) from int_flights__legs where abs(load_factor-passengers/seats)>0.002
  - name: cancellation_code
    text: |-
      Why the flight did not operate:

      | Code | Meaning |
      |------|---------|
      | W | Weather |
      | T | Technical |
      | C | Crew |
    truth: false
    kind: one_of
    counterexamples: select count(*) from int_flights__legs where cancellation_code not in ('W','T','C')
  - name: tail_number
    text: Registration that is unique to each aircraft worldwide.
    truth: null
    kind: definition
  - name: day_of_week
    text: ISO weekday, Monday = 1 ... Sunday = 7.
    truth: true
    kind: range
    counterexamples: select count(*) from int_flights__legs where day_of_week not between 1 and 7
- name: subscription_mrr_monthly
  sql: |
    select
      md5('am'||case when i=150 then 149 else i end) as account_month_id,
      'acct_'||(300+i%18) as account_id,
      (date '2024-01-01'+to_months(((i-1)//18)::int))::date+case when i in (200,201) then 14 else 0 end as month_start,
      case when i%18=4 then 'enterprise' else ['free','team','business'][i%3+1] end as plan_tier,
      3+i%40 as licensed_seats,
      case when plan_tier='free' then 0 else licensed_seats*12 end::decimal(10,2) as opening_mrr,
      case when plan_tier<>'free' and i%5=0 then 24 else 0 end::decimal(10,2) as expansion_mrr,
      case when i in (49,133) then -12 when plan_tier<>'free' and i%7=0 then 12 else 0 end::decimal(10,2) as contraction_mrr,
      opening_mrr+expansion_mrr-contraction_mrr+case when i in (57,111) then 9 else 0 end as closing_mrr,
      case when i%50=0 then opening_mrr else closing_mrr end*12 as arr,
      case when i%4=0 then i//4%11 end as nps_response,
      round(i*7%100/100,2) as churn_probability,
      ['USD','EUR','GBP','AUD','CAD','JPY'][i%6+1] as billing_currency,
      case when i%18<8 then ['Ines Varga','Tom Adeyemi'][i%2+1] end as csm_name
    from range(1, 217) r(i)
  description:
    text: Monthly recurring revenue by account and month, one row for each pair. Don't sum MRR across months.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from subscription_mrr_monthly group by account_id, month_start having count(*) > 1)
  columns:
  - name: account_month_id
    text: Hashed key that identifies a row; there are no duplicates.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from subscription_mrr_monthly where account_month_id is not null group by account_month_id having count(*) > 1)
  - name: account_id
    text: Billing account the revenue belongs to. NOT NULL.
    truth: true
    kind: required
    counterexamples: select count(*) from subscription_mrr_monthly where account_id is null
  - name: month_start
    text: Reporting month, truncated to the first day of the month.
    truth: false
    kind: format
    counterexamples: select count(*) from subscription_mrr_monthly where day(month_start)<>1
  - name: plan_tier
    text: Plan at month end. Self-serve accounts are on free, team or business; everyone else is on enterprise.
    truth: true
    kind: one_of
    counterexamples: select count(*) from subscription_mrr_monthly where plan_tier not in ('free','team','business','enterprise')
  - name: licensed_seats
    text: Seats on the contract. Sales-assisted deals generally start at 25.
    truth: null
    kind: definition
  - name: opening_mrr
    text: Non-negative MRR brought into the month.
    truth: true
    kind: sign
    counterexamples: select count(*) from subscription_mrr_monthly where opening_mrr<0
  - name: expansion_mrr
    text: Revenue gained from added seats or upgrades, as defined in the finance handbook.
    truth: null
    kind: definition
  - name: contraction_mrr
    text: Revenue lost to downgrades, shown as an absolute value (>= 0).
    truth: false
    kind: sign
    counterexamples: select count(*) from subscription_mrr_monthly where contraction_mrr<0
  - name: closing_mrr
    text: MRR carried into next month. It's 0 for accounts on the free plan.
    truth: false
    kind: conditional
    counterexamples: select count(*) from subscription_mrr_monthly where plan_tier='free' and closing_mrr<>0
  - name: arr
    text: Annualised run rate = closing MRR x 12.
    truth: false
    kind: formula
    counterexamples: select count(*) from subscription_mrr_monthly where arr<>closing_mrr*12
  - name: nps_response
    text: The admin's latest survey answer on a scale of 1 to 10.
    truth: false
    kind: scale
    counterexamples: select count(*) from subscription_mrr_monthly where nps_response not between 1 and 10
  - name: churn_probability
    text: Model output between zero and one. Dashboards multiply it by 100.
    truth: true
    kind: scale
    counterexamples: select count(*) from subscription_mrr_monthly where churn_probability not between 0 and 1
  - name: billing_currency
    text: ISO 4217 code the customer is invoiced in, e.g. USD or EUR.
    truth: true
    kind: format
    counterexamples: select count(*) from subscription_mrr_monthly where not regexp_full_match(billing_currency,'[A-Z]{3}')
  - name: csm_name
    text: Customer success manager. Not every account has one, and it isn't always up to date.
    truth: null
    kind: definition
- name: restaurant_inspections
  sql: |
    select
      240000+i as inspection_no,
      case when i%39=0 then 'Nonna''s Table' else ['BLUE HERON CAFE','TACO NORTE','PHO 88','ELM ST DELI'][i%4+1] end as facility_name,
      case when i%33=0 then '97204-1180' else (97201+i%30)::varchar end as zip,
      'OR' as state,
      case when i>165 then (date '2024-01-08'+i::int)::varchar else strftime(date '2024-01-08'+i::int,'%m/%d/%Y') end as inspection_date,
      case when i%42=0 then 9 else 1+i%3 end as inspection_type,
      case when i%25=0 then -1 else 62+i*7%39 end as score,
      i%4 as critical_violations,
      i%7 as noncritical_violations,
      critical_violations+noncritical_violations+(i%48=0)::int as total_violations,
      case when inspection_type=3 then 'C'||(5100+i) end as complaint_ref,
      case when i%56=0 then null else 30+i%8 end as inspector_id,
      '(503) 555-01'||lpad((i%100)::varchar,2,'0') as phone,
      ['Cafe','Mexican','Vietnamese','Deli','Italian'][i%5+1] as cuisine
    from range(1, 171) r(i)
  description:
    text: Food safety visits published by the county health department. A business may be inspected any number of times.
    truth: null
    kind: definition
  columns:
  - name: inspection_no
    text: Sequential number; each value occurs only once in the dataset.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from restaurant_inspections where inspection_no is not null group by inspection_no having count(*) > 1)
  - name: facility_name
    text: Business name as shown on the permit, in capital letters.
    truth: false
    kind: case
    counterexamples: select count(*) from restaurant_inspections where facility_name<>upper(facility_name)
  - name: zip
    text: 5 digit ZIP code of the premises.
    truth: false
    kind: format
    counterexamples: select count(*) from restaurant_inspections where length(zip)<>5
  - name: state
    text: State abbreviation. "OR" for all records.
    truth: true
    kind: constant
    counterexamples: select count(*) from restaurant_inspections where state<>'OR'
  - name: inspection_date
    text: Date of visit, as text (MM/DD/YYYY).
    truth: false
    kind: format
    counterexamples: select count(*) from restaurant_inspections where try_strptime(inspection_date,'%m/%d/%Y') is null
  - name: inspection_type
    text: 'Type of visit. Codes: 1 - Routine; 2 - Re-inspection; 3 - Complaint.'
    truth: false
    kind: one_of
    counterexamples: select count(*) from restaurant_inspections where inspection_type not in (1,2,3)
  - name: score
    text: Points out of 100, from 0 upward. A value of -1 denotes that the visit was not scored.
    truth: true
    kind: range
    counterexamples: select count(*) from restaurant_inspections where score<>-1 and score not between 0 and 100
  - name: critical_violations
    text: Findings likely to cause illness. Three or more can trigger a closure hearing.
    truth: null
    kind: definition
  - name: noncritical_violations
    text: Count of lesser findings; may be zero but not negative.
    truth: true
    kind: sign
    counterexamples: select count(*) from restaurant_inspections where noncritical_violations<0
  - name: total_violations
    text: Sum of critical and noncritical violations.
    truth: false
    kind: formula
    counterexamples: select count(*) from restaurant_inspections where total_violations<>critical_violations+noncritical_violations
  - name: complaint_ref
    text: Case number of the complaint. Present if and only if inspection_type = 3.
    truth: true
    kind: conditional
    counterexamples: select count(*) from restaurant_inspections where (complaint_ref is not null)<>(inspection_type=3)
  - name: inspector_id
    text: Badge number of the officer. Required.
    truth: false
    kind: required
    counterexamples: select count(*) from restaurant_inspections where inspector_id is null
  - name: phone
    text: Contact number, written as (XXX) XXX-XXXX.
    truth: true
    kind: format
    counterexamples: select count(*) from restaurant_inspections where not regexp_full_match(phone,'[(][0-9]{3}[)] [0-9]{3}-[0-9]{4}')
  - name: cuisine
    text: Self-reported by the operator. Common entries are Cafe, Mexican and Deli.
    truth: null
    kind: definition
- name: dex_swaps
  sql: |
    select
      '0x'||sha256('t'||i//2) as tx_hash,
      i%2*3+i//2%5 as evt_index,
      case when i>184 then 'base' else 'arbitrum' end as blockchain,
      timestamp '2024-09-10 00:00:07'+to_seconds(i//2*3301) as block_time,
      (block_time+interval 1 hour)::date as block_date,
      '0x'||case when i%46=0 then upper(substr(sha256('w'||i%40),1,40)) else substr(sha256('w'||i%40),1,40) end as taker,
      ['WETH','USDC','ARB','wstETH'][i%4+1] as token_sold_symbol,
      ['WETH','USDC','ARB','wstETH'][(i+1)%4+1] as token_bought_symbol,
      case when i=140 then 24 else [18,6,18,18][i%4+1] end as token_decimals,
      case when i%15<>0 then round(12.5+i*173.31%9000,2)::double end as amount_usd,
      [1,5,30,100][i%4+1] as fee_tier_bps,
      case when i%63=0 then '' else '0x'||substr(sha256('p'||i%4),1,40) end as pool_address,
      case when i%38=0 then 'v3' end as router_version,
      98000+i*911 as gas_used
    from range(1, 191) r(i)
  description:
    text: Decoded swap events. Rows are uniquely identified by (`tx_hash`, `evt_index`).
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from dex_swaps group by tx_hash, evt_index having count(*) > 1)
  columns:
  - name: tx_hash
    text: 'Transaction hash: 0x and then 64 hex characters'
    truth: true
    kind: format
    counterexamples: select count(*) from dex_swaps where not regexp_full_match(tx_hash,'0x[0-9a-f]{64}')
  - name: evt_index
    text: Index of the log within the block
    truth: null
    kind: definition
  - name: blockchain
    text: Chain name; this model only ever contains `arbitrum`
    truth: false
    kind: constant
    counterexamples: select count(*) from dex_swaps where blockchain<>'arbitrum'
  - name: block_time
    text: UTC time at which the block was produced
    truth: null
    kind: definition
  - name: block_date
    text: The date part of block_time, used for partitioning
    truth: false
    kind: formula
    counterexamples: select count(*) from dex_swaps where block_date<>block_time::date
  - name: taker
    text: Wallet that initiated the swap (lowercase hex, not checksummed)
    truth: false
    kind: case
    counterexamples: select count(*) from dex_swaps where taker<>lower(taker)
  - name: token_sold_symbol
    text: 'Ticker of the token given up, ex: WETH, USDC'
    truth: null
    kind: definition
  - name: token_bought_symbol
    text: Ticker of the token received; always differs from token_sold_symbol
    truth: true
    kind: differs
    counterexamples: select count(*) from dex_swaps where token_bought_symbol=token_sold_symbol
  - name: token_decimals
    text: Precision of the sold token, no higher than 18
    truth: false
    kind: range
    counterexamples: select count(*) from dex_swaps where token_decimals>18
  - name: amount_usd
    text: Dollar value of the trade. Positive where we have a price, null where we don't
    truth: true
    kind: sign
    counterexamples: select count(*) from dex_swaps where amount_usd<=0
  - name: fee_tier_bps
    text: Pool fee in basis points, one of {1, 5, 30, 100}
    truth: true
    kind: one_of
    counterexamples: select count(*) from dex_swaps where fee_tier_bps not in (1,5,30,100)
  - name: pool_address
    text: Contract that emitted the event. Guaranteed non-empty
    truth: false
    kind: required
    counterexamples: select count(*) from dex_swaps where pool_address is null or pool_address=''
  - name: router_version
    text: 'Deprecated: always null, retained so that older queries still compile'
    truth: false
    kind: always_null
    counterexamples: select count(*) from dex_swaps where router_version is not null
  - name: gas_used
    text: Gas consumed by the whole transaction (min. 21,000)
    truth: true
    kind: range
    counterexamples: select count(*) from dex_swaps where gas_used<21000
- name: stg_helpdesk__tickets
  sql: |
    select
      81000+case when i in (36,124) then i-1 else i end as ticket_id,
      case when i%9<>0 then 2001+i%25 end as assignee_employee_id,
      case when i%51=0 then 'unknown' else 'buyer'||i%70||'@mail.example' end as requester_email,
      case when i%11<>0 then ['P1','P2','P3','P4'][i%4+1] end as priority,
      case when i%53=0 then 'merged' else ['new','open','waiting','solved','solved'][i%5+1] end as state,
      timestamp '2024-04-01 09:00:00'+to_minutes(i*433) as created_at,
      case when state<>'new' then created_at+to_minutes(case when i in (22,97) then -55 else 5+i%200 end) end as first_response_at,
      case when state='solved' and i not in (48,133) then created_at+interval 2 day end as solved_at,
      case when state='solved' and i%2=0 then 1+i//2%5 end as csat,
      i%13//5 as reopen_count,
      case when i%79=0 then repeat('Fwd: order never arrived ',6) else 'Question about order '||(60000+i) end as subject,
      '{"plan": "'||['team','free'][i%2+1]||'"}' as custom_fields,
      [1,4,24,72][i%4+1] as sla_target_hours,
      false as _is_deleted
    from range(1, 161) r(i)
  description:
    text: Support tickets, deduplicated so that only the latest version of each `ticket_id` remains.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from stg_helpdesk__tickets where ticket_id is not null group by ticket_id having count(*) > 1)
  columns:
  - name: ticket_id
    text: Number shown to the customer. Can not be null.
    truth: true
    kind: required
    counterexamples: select count(*) from stg_helpdesk__tickets where ticket_id is null
  - name: assignee_employee_id
    text: Agent working the ticket, or null while it's in the queue. References `dim_employees.employee_id`.
    truth: true
    kind: reference
    counterexamples: select count(*) from stg_helpdesk__tickets where assignee_employee_id not in (select employee_id from dim_employees)
  - name: requester_email
    text: A valid email address for whoever raised the ticket.
    truth: false
    kind: format
    counterexamples: select count(*) from stg_helpdesk__tickets where requester_email not like '%@%'
  - name: priority
    text: |-
      Urgency, once triaged:
      * **P1** – outage
      * **P2** – degraded
      * **P3** – question
      * **P4** – feature request
    truth: true
    kind: one_of
    counterexamples: select count(*) from stg_helpdesk__tickets where priority not in ('P1','P2','P3','P4')
  - name: state
    text: Lifecycle stage of the ticket (new/open/waiting/solved).
    truth: false
    kind: one_of
    counterexamples: select count(*) from stg_helpdesk__tickets where state not in ('new','open','waiting','solved')
  - name: created_at
    text: When the ticket was opened. For imported emails this is the import time rather than the send time.
    truth: null
    kind: definition
  - name: first_response_at
    text: First public reply by an agent. Comes after ticket creation.
    truth: false
    kind: order
    counterexamples: select count(*) from stg_helpdesk__tickets where first_response_at<created_at
  - name: solved_at
    text: All solved tickets have this timestamp.
    truth: false
    kind: conditional
    counterexamples: select count(*) from stg_helpdesk__tickets where state='solved' and solved_at is null
  - name: csat
    text: Satisfaction rating, 1 (awful) – 5 (great). Only around a fifth of customers answer.
    truth: true
    kind: scale
    counterexamples: select count(*) from stg_helpdesk__tickets where csat not between 1 and 5
  - name: reopen_count
    text: Times the ticket went from solved back to open.
    truth: null
    kind: definition
  - name: subject
    text: Ticket title, cut off at 100 characters.
    truth: false
    kind: format
    counterexamples: select count(*) from stg_helpdesk__tickets where length(subject)>100
  - name: custom_fields
    text: Remaining form fields, serialized as a JSON string.
    truth: true
    kind: format
    counterexamples: select count(*) from stg_helpdesk__tickets where not json_valid(custom_fields)
  - name: sla_target_hours
    text: Response time we promised. Agents should reply within this many hours of created_at, and breaches are reviewed weekly.
    truth: null
    kind: definition
  - name: _is_deleted
    text: Connector's tombstone marker. False everywhere, because we drop the deleted rows.
    truth: true
    kind: constant
    counterexamples: select count(*) from stg_helpdesk__tickets where _is_deleted is distinct from false
- name: policy_history
  sql: |
    select
      'MTR/'||(2022+(i-1)//2%3)||'/'||lpad(((i+1)//2)::varchar,5,'0') as policy_number,
      2-i%2 as version,
      date '2023-01-05'+((i+1)//2*4+(version-1)*90)::int as valid_from,
      case when version=1 then valid_from+90 when i in (30,88) then date '9999-12-31' end as valid_to,
      version=2 as is_current,
      case when i%44=0 then 'FLEET' else ['COMP','TPFT','TPO'][i%3+1] end as cover_type,
      upper(substr(md5('v'||(i+1)//2),1,case when i in (19,20) then 11 else 17 end)) as vin,
      case when i in (7,8) then 16 else 19+i*3%58 end as driver_age,
      (310+i*17%900)::decimal(10,2) as net_premium,
      (net_premium*0.12)::decimal(10,2) as premium_tax,
      net_premium+premium_tax+case when i%28=0 then 25 else 0 end as gross_premium,
      least(i%14,9) as no_claims_years,
      case when i%35=0 then 'true' when i%4=0 then 'yes' else 'no' end as has_telematics,
      case when i%3=0 then 'B'||(10+i%7) end as broker_code
    from range(1, 141) r(i)
  description:
    text: Type 2 history of motor policies. A policy has many rows, but the combination of policy number and version is unique.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from policy_history group by policy_number, version having count(*) > 1)
  columns:
  - name: policy_number
    text: Reference on the certificate of insurance, for example MTR/2023/00412.
    truth: null
    kind: definition
  - name: version
    text: Positive integer that goes up with each mid-term adjustment.
    truth: true
    kind: sign
    counterexamples: select count(*) from policy_history where version<1
  - name: valid_from
    text: Start of this version's validity; earlier than valid_to wherever that is set.
    truth: true
    kind: order
    counterexamples: select count(*) from policy_history where valid_from>=valid_to
  - name: valid_to
    text: End of this version's validity. NULL on the current row.
    truth: false
    kind: conditional
    counterexamples: select count(*) from policy_history where is_current and valid_to is not null
  - name: is_current
    text: Marks the live version. Exactly one row per policy has this set to true.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from policy_history group by policy_number having count(*) filter (where is_current)<>1)
  - name: cover_type
    text: 'Level of cover: COMP (comprehensive), TPFT (third party, fire and theft) or TPO (third party only).'
    truth: false
    kind: one_of
    counterexamples: select count(*) from policy_history where cover_type not in ('COMP','TPFT','TPO')
  - name: vin
    text: Vehicle identification number. Exactly 17 characters long.
    truth: false
    kind: format
    counterexamples: select count(*) from policy_history where length(vin)<>17
  - name: driver_age
    text: Age of the main driver at inception. We don't insure anyone under 17.
    truth: false
    kind: range
    counterexamples: select count(*) from policy_history where driver_age<17
  - name: net_premium
    text: Annual premium before tax. The minimum premium rule was scrapped in 2020; it used to be 400.
    truth: null
    kind: definition
  - name: premium_tax
    text: Insurance premium tax due, always less than the net premium.
    truth: true
    kind: order
    counterexamples: select count(*) from policy_history where premium_tax>=net_premium
  - name: gross_premium
    text: What the customer pays, calculated by adding `premium_tax` to `net_premium`.
    truth: false
    kind: formula
    counterexamples: select count(*) from policy_history where gross_premium<>net_premium+premium_tax
  - name: no_claims_years
    text: Claim-free years, capped at 9. Someone with 15 years shows as 9.
    truth: true
    kind: range
    counterexamples: select count(*) from policy_history where no_claims_years>9
  - name: has_telematics
    text: '''yes'' if a black box is fitted and ''no'' if not.'
    truth: false
    kind: flag
    counterexamples: select count(*) from policy_history where has_telematics not in ('yes','no')
  - name: broker_code
    text: Introducing broker. Do not assume that this is unique or populated.
    truth: null
    kind: definition
- name: dim_courses
  sql: |
    select
      500+i as course_id,
      ['BIO','HIS','MAT','CSC'][i%4+1]||' '||(100+case when i=45 then 41 else i end*7) as course_code,
      case when i=17 then null else ['Cell Biology','Modern Europe','Linear Algebra','Compilers'][i%4+1]||' '||(1+i//4) end as title,
      case when i%23=0 then 0.5 else 1+i%4 end::decimal(3,1) as credits,
      ['UG','UG','PG'][i%3+1] as level,
      10+i%4*10 as lecture_hours,
      case when i%4 in (0,3) then 12 else 0 end as lab_hours,
      lecture_hours+lab_hours as contact_hours,
      case when i>8 and i%2=0 then 500+i-8 end as prerequisite_course_id,
      case when i%15=0 then 'hyflex' else ['in person','online','hybrid'][i%3+1] end as delivery_mode,
      case when delivery_mode<>'online' or i=22 then 'Hall '||(1+i%9) end as room,
      case when i%16=0 then 'http' else 'https' end||'://catalog.example.edu/c/'||course_id as syllabus_url,
      round(61+i*0.77,1)::double as pass_rate,
      i*5%37 as waitlist_size
    from range(1, 49) r(i)
  description:
    text: Course catalog maintained by the Registrar. See the enrollments model for one row per student per course.
    truth: null
    kind: definition
  columns:
  - name: course_id
    text: PK.
    truth: true
    kind: unique
    counterexamples: select count(*) - count(distinct course_id) from dim_courses
  - name: course_code
    text: Catalog number that students register with. Two courses never have the same code.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from dim_courses where course_code is not null group by course_code having count(*) > 1)
  - name: title
    text: Name printed on transcripts; available for every course.
    truth: false
    kind: required
    counterexamples: select count(*) from dim_courses where title is null
  - name: credits
    text: 'Credit hours awarded. Valid range: 1-6.'
    truth: false
    kind: range
    counterexamples: select count(*) from dim_courses where credits not between 1 and 6
  - name: level
    text: '`UG` for undergraduate courses and `PG` for postgraduate ones.'
    truth: true
    kind: one_of
    counterexamples: select count(*) from dim_courses where level not in ('UG','PG')
  - name: lecture_hours
    text: Timetabled lecture time per term, where one "hour" is really 50 minutes.
    truth: null
    kind: definition
  - name: lab_hours
    text: Timetabled lab time. Courses without labs get 0 rather than null.
    truth: true
    kind: required
    counterexamples: select count(*) from dim_courses where lab_hours is null
  - name: contact_hours
    text: Lecture and lab hours combined.
    truth: true
    kind: formula
    counterexamples: select count(*) from dim_courses where contact_hours<>lecture_hours+lab_hours
  - name: prerequisite_course_id
    text: Self-referencing FK to course_id. Empty for introductory courses.
    truth: true
    kind: reference
    counterexamples: select count(*) from dim_courses where prerequisite_course_id not in (select course_id from dim_courses)
  - name: delivery_mode
    text: How it's taught. Will be 'in person', 'online' or 'hybrid'; nothing else is allowed by the form.
    truth: false
    kind: one_of
    counterexamples: select count(*) from dim_courses where delivery_mode not in ('in person','online','hybrid')
  - name: room
    text: Usual teaching room. Online courses don't have one.
    truth: false
    kind: conditional
    counterexamples: select count(*) from dim_courses where delivery_mode='online' and room is not null
  - name: syllabus_url
    text: Link to the syllabus. All links use https://.
    truth: false
    kind: format
    counterexamples: select count(*) from dim_courses where syllabus_url not like 'https://%'
  - name: pass_rate
    text: Share of last year's students who passed, on a 0 to 100 scale.
    truth: true
    kind: scale
    counterexamples: select count(*) from dim_courses where pass_rate not between 0 and 100
  - name: waitlist_size
    text: Students waiting for a seat. We consider opening a second section when it is greater than 20.
    truth: null
    kind: definition
- name: fct_enrollments
  sql: |
    select
      'S'||lpad((case when i=180 then 179 else i end%83+1)::varchar,7,'0') as student_id,
      case when i in (60,61,215) then 471 else 501+case when i=180 then 179 else i end%48 end as course_id,
      case when i<=125 then '2024-SP' else '2024-FA' end as term,
      case when i<=125 then date '2024-01-08' else date '2024-08-19' end+(i%12)::int as enrolled_on,
      case when i%12=0 then 'withdrawn' when i%9=0 then 'failed' else 'passed' end as outcome,
      case when outcome='withdrawn' then enrolled_on+case when i=96 then -20 else 21 end end as withdrawn_on,
      case when outcome='withdrawn' then null when outcome='failed' then 0 when i%41=0 then 4.3 else [2,2.7,3,3.3,4][i%5+1] end::decimal(2,1) as grade_points,
      case when outcome='withdrawn' then 'W' when outcome='failed' then 'F' when i%41=0 then 'A+' else ['C','B-','B','B+','A'][i%5+1] end as letter_grade,
      24+i%3*4 as sessions_held,
      sessions_held-i%11 as sessions_attended,
      round(sessions_attended/sessions_held*case when i>244 then 1 else 100 end,1) as attendance_pct,
      case when i%62=0 then 2 else (i%20=0)::int end as is_audit,
      (i%9-4)*50 as tuition_adjustment,
      null::varchar as advisor_ssn_last4
    from range(1, 251) r(i)
  description:
    text: Course registrations. A student can appear only once for a given course and term.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from fct_enrollments group by student_id, course_id, term having count(*) > 1)
  columns:
  - name: student_id
    text: Campus ID, eight characters including the "S" prefix.
    truth: true
    kind: format
    counterexamples: select count(*) from fct_enrollments where length(student_id)<>8 or student_id not like 'S%'
  - name: course_id
    text: Course taken. Every value exists in dim_courses.
    truth: false
    kind: reference
    counterexamples: select count(*) from fct_enrollments where course_id not in (select course_id from dim_courses)
  - name: term
    text: Academic term, as labelled by the Registrar (2024-FA, say).
    truth: null
    kind: definition
  - name: enrolled_on
    text: Registration date. History goes back no further than 2019, when the current system went live.
    truth: true
    kind: range
    counterexamples: select count(*) from fct_enrollments where enrolled_on<date '2019-01-01'
  - name: outcome
    text: Possible outcomes are passed, failed, withdrawn. Note that "incomplete" is not used here.
    truth: true
    kind: one_of
    counterexamples: select count(*) from fct_enrollments where outcome not in ('passed','failed','withdrawn')
  - name: withdrawn_on
    text: When the student dropped the course; enrolled_on <= withdrawn_on.
    truth: false
    kind: order
    counterexamples: select count(*) from fct_enrollments where withdrawn_on<enrolled_on
  - name: grade_points
    text: Grade on the 4.0 scale, with 0.0 the lowest and 4.0 the highest.
    truth: false
    kind: scale
    counterexamples: select count(*) from fct_enrollments where grade_points>4
  - name: letter_grade
    text: Transcript grade. If the outcome is withdrawn, this is set to 'W'.
    truth: true
    kind: conditional
    counterexamples: select count(*) from fct_enrollments where outcome='withdrawn' and letter_grade is distinct from 'W'
  - name: sessions_held
    text: Class meetings that took place, not counting snow days.
    truth: null
    kind: definition
  - name: sessions_attended
    text: Somewhere between 0 and `sessions_held`.
    truth: true
    kind: order
    counterexamples: select count(*) from fct_enrollments where sessions_attended not between 0 and sessions_held
  - name: attendance_pct
    text: Computed as 100 * sessions_attended / sessions_held and rounded to one decimal.
    truth: false
    kind: formula
    counterexamples: select count(*) from fct_enrollments where abs(attendance_pct-100*sessions_attended/sessions_held)>0.06
  - name: is_audit
    text: Binary flag for students sitting in without credit.
    truth: false
    kind: flag
    counterexamples: select count(*) from fct_enrollments where is_audit not in (0,1)
  - name: tuition_adjustment
    text: Manual change to the bill. Positive for extra charges, negative for waivers.
    truth: null
    kind: definition
  - name: advisor_ssn_last4
    text: No longer collected and wiped from history; contains no data.
    truth: true
    kind: always_null
    counterexamples: select count(*) from fct_enrollments where advisor_ssn_last4 is not null
- name: base_mes__production_runs
  sql: |
    select
      9000+i as run_id,
      'L24'||lpad((case when i in (58,59) then 57 else i end)::varchar,4,'0') as lot_code,
      1+i%4 as line_no,
      case when i%37=0 then 'weekend' else ['early','late','night'][i%3+1] end as shift,
      case when i%40=0 then '6:00 AM' else lpad((i*5%24)::varchar,2,'0')||':'||['00','15','30','45'][i%4+1] end as start_time,
      8000+i*131%5000 as units_produced,
      i*17%240 as units_rejected,
      units_produced-units_rejected-case when i%17=0 then 24 else 0 end as good_units,
      case when i in (14,92) then 1.07 else 0.55+i%40*0.01 end::double as oee,
      round(2.5+i%50*0.1,1)::double as fill_temp_c,
      round(10.2+i%9*0.07,2)::double as brix,
      case when i%5=0 then 5+i%45 else 0 end as downtime_minutes,
      case when downtime_minutes>0 and i not in (35,100) then ['jam','label feed','no caps'][i%3+1] end as downtime_reason,
      'LDS1' as plant_code
    from range(1, 121) r(i)
  description:
    text: Bottling line runs from the plant system (1 row = 1 run).
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from base_mes__production_runs where run_id is not null group by run_id having count(*) > 1)
  columns:
  - name: run_id
    text: Handle the plant system uses for the run.
    truth: null
    kind: definition
  - name: lot_code
    text: Code jetted on the bottle neck for recalls. Must be unique across runs.
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from base_mes__production_runs where lot_code is not null group by lot_code having count(*) > 1)
  - name: line_no
    text: Filling line, numbered 1 through 4. Line 3 handles glass.
    truth: true
    kind: range
    counterexamples: select count(*) from base_mes__production_runs where line_no not between 1 and 4
  - name: shift
    text: 'Crew on duty. Enum: [early, late, night]'
    truth: false
    kind: one_of
    counterexamples: select count(*) from base_mes__production_runs where shift not in ('early','late','night')
  - name: start_time
    text: Local clock time the run began, 24-hour HH:MM.
    truth: false
    kind: format
    counterexamples: select count(*) from base_mes__production_runs where not regexp_full_match(start_time,'[0-2][0-9]:[0-5][0-9]')
  - name: units_produced
    text: Bottles filled. Aborted runs aren't exported, so expect a value > 0 on each row.
    truth: true
    kind: sign
    counterexamples: select count(*) from base_mes__production_runs where units_produced<=0
  - name: units_rejected
    text: Bottles kicked out by the vision system. Bounded above by units produced.
    truth: true
    kind: order
    counterexamples: select count(*) from base_mes__production_runs where units_rejected>units_produced
  - name: good_units
    text: What's left after subtracting rejected units from produced units.
    truth: false
    kind: formula
    counterexamples: select count(*) from base_mes__production_runs where good_units<>units_produced-units_rejected
  - name: oee
    text: Overall equipment effectiveness, as a proportion (0-1).
    truth: false
    kind: scale
    counterexamples: select count(*) from base_mes__production_runs where oee not between 0 and 1
  - name: fill_temp_c
    text: Mean product temperature at the filler. The target is 3 to 5 degrees and excursions raise an alarm.
    truth: null
    kind: definition
  - name: brix
    text: Sugar content from the inline refractometer, reported to two decimal places.
    truth: true
    kind: format
    counterexamples: select count(*) from base_mes__production_runs where abs(brix-round(brix,2))>1e-9
  - name: downtime_minutes
    text: Unplanned stoppage. Stops of under 2 minutes count as speed loss instead.
    truth: null
    kind: definition
  - name: downtime_reason
    text: Main cause of the stoppage, required if downtime_minutes > 0.
    truth: false
    kind: conditional
    counterexamples: select count(*) from base_mes__production_runs where downtime_minutes>0 and downtime_reason is null
  - name: plant_code
    text: Same value on every row, as only one site is connected so far.
    truth: true
    kind: constant
    counterexamples: select count(distinct plant_code)-1 from base_mes__production_runs
- name: rpt_ad_performance_daily
  sql: |
    select
      date '2024-11-01'+((i-1)//10)::int as date_day,
      33000+case when i=205 then 4 else i%10 end as campaign_id,
      case when campaign_id=33007 then 'Black Friday Push' else 'uk_'||['brand','generic','retarget'][campaign_id%3+1]||'_'||campaign_id%10 end as campaign_name,
      ['google','meta','tiktok','pinterest','reddit'][campaign_id%5+1] as platform,
      900+i*271%20000 as impressions,
      case when i%30=0 then 0 else impressions//(30+i%20) end as clicks,
      case when i in (77,154) then -18.4 else 20+i*3.17%300 end::decimal(10,2) as spend,
      round(100*clicks/impressions,2) as ctr,
      round(spend/nullif(clicks,0),2) as cpc,
      round(clicks*0.031,2)::double as conversions,
      case when platform='google' or i in (11,121) then 1+i//5%10 end as quality_score,
      case when i>200 then 'data_driven' else 'last_click' end as attribution_model,
      'FY25-Q3' as fiscal_quarter,
      2010+campaign_id%4 as owner_employee_id
    from range(1, 211) r(i)
  description:
    text: 'Paid media results at the campaign-day level: a single row per `campaign_id` and `date_day`.'
    truth: false
    kind: unique
    counterexamples: select count(*) from (select 1 from rpt_ad_performance_daily group by date_day, campaign_id having count(*) > 1)
  columns:
  - name: date_day
    text: Reporting day in the ad account's time zone; non-nullable.
    truth: true
    kind: required
    counterexamples: select count(*) from rpt_ad_performance_daily where date_day is null
  - name: campaign_id
    text: The ad platform's unique identifier for a campaign.
    truth: null
    kind: definition
  - name: campaign_name
    text: Campaign label in snake_case, without spaces or capitals.
    truth: false
    kind: case
    counterexamples: select count(*) from rpt_ad_performance_daily where not regexp_full_match(campaign_name,'[a-z0-9_]+')
  - name: platform
    text: Network that served the ads. Most spend goes to google and meta, but new ones get added all the time.
    truth: null
    kind: definition
  - name: impressions
    text: Times an ad was shown. Cannot go below 0.
    truth: true
    kind: sign
    counterexamples: select count(*) from rpt_ad_performance_daily where impressions<0
  - name: clicks
    text: Link clicks; less than or equal to impressions.
    truth: true
    kind: order
    counterexamples: select count(*) from rpt_ad_performance_daily where clicks>impressions
  - name: spend
    text: Media cost in GBP. Platform credits are booked separately, hence spend is never negative.
    truth: false
    kind: sign
    counterexamples: select count(*) from rpt_ad_performance_daily where spend<0
  - name: ctr
    text: Click-through rate, stored as a fraction of 1 and not as a percent.
    truth: false
    kind: scale
    counterexamples: select count(*) from rpt_ad_performance_daily where ctr>1
  - name: cpc
    text: Cost per click (spend / clicks), rounded to pence. Null on days with no clicks.
    truth: true
    kind: formula
    counterexamples: select count(*) from rpt_ad_performance_daily where (clicks=0)<>(cpc is null) or abs(cpc-spend/nullif(clicks,0))>0.0051
  - name: conversions
    text: Attributed purchases within a 7-day click window. Need not be a whole number.
    truth: null
    kind: definition
  - name: quality_score
    text: Keyword quality. Only available where platform = 'google' and null for the rest.
    truth: false
    kind: conditional
    counterexamples: select count(*) from rpt_ad_performance_daily where quality_score is not null and platform<>'google'
  - name: attribution_model
    text: Fixed at last_click for the whole table.
    truth: false
    kind: constant
    counterexamples: select count(*) from rpt_ad_performance_daily where attribution_model<>'last_click'
  - name: fiscal_quarter
    text: Fiscal period following the pattern `FYyy-Qn`. Our year starts in April.
    truth: true
    kind: format
    counterexamples: select count(*) from rpt_ad_performance_daily where not regexp_full_match(fiscal_quarter,'FY[0-9]{2}-Q[1-4]')
  - name: owner_employee_id
    text: Marketer responsible for the budget; look them up in the employees dimension, where each of these IDs has a row.
    truth: true
    kind: reference
    counterexamples: select count(*) from rpt_ad_performance_daily where owner_employee_id not in (select employee_id from dim_employees)
- name: donations
  sql: |
    select
      case when i=133 then null else 150000+i end as gift_id,
      case when i%6<>0 then 'RC'||(24000+i) end as receipt_number,
      case when i%11=0 then 'T' else 'F' end as is_anonymous,
      case when is_anonymous='F' or i=121 then ['A. Okafor','M. Lindqvist','J. Perez','H. Tanaka'][i%4+1] end as donor_name,
      case when i%57=0 then 0.5 else 5+i*7%240 end::decimal(10,2) as amount,
      (amount*0.014+0.2)::decimal(10,2) as processing_fee,
      amount-processing_fee as net_amount,
      case when i%34=0 then 'apple_pay' else ['card','direct_debit','cheque','cash'][i%4+1] end as payment_method,
      case when payment_method='card' then lpad((i*397%10000)::varchar,4,'0') end as card_last_four,
      date '2024-01-02'+(i*2)::int as received_date,
      received_date+case when i%49=0 then 19 else (i%6)::int end as banked_date,
      ['LS1 4AP','M2 5DB','EH8 9YL','CF10 1EP'][i%4+1] as donor_postcode,
      case when i%43=0 then 3105 when i%3=0 then 2040+i%10 end as fundraiser_id,
      case when i%4<>0 then '+4477009'||lpad(i::varchar,5,'0') end as donor_mobile
    from range(1, 176) r(i)
  description:
    text: Gifts received by the charity, online and by post. Pledges live in a different table until they're paid.
    truth: null
    kind: definition
  columns:
  - name: gift_id
    text: CRM record number, present on each and every gift.
    truth: false
    kind: required
    counterexamples: select count(*) from donations where gift_id is null
  - name: receipt_number
    text: Tax receipt reference. Not all gifts are receipted, but those that are never share a number.
    truth: true
    kind: unique
    counterexamples: select count(*) from (select 1 from donations where receipt_number is not null group by receipt_number having count(*) > 1)
  - name: is_anonymous
    text: The CRM exports this boolean as the letters T and F.
    truth: true
    kind: flag
    counterexamples: select count(*) from donations where is_anonymous not in ('T','F')
  - name: donor_name
    text: Name for the thank-you letter. Left blank on anonymous gifts.
    truth: false
    kind: conditional
    counterexamples: select count(*) from donations where is_anonymous='T' and donor_name is not null
  - name: amount
    text: Size of the gift in pounds. The smallest we accept is £2.
    truth: false
    kind: range
    counterexamples: select count(*) from donations where amount<2
  - name: processing_fee
    text: Kept by the payment provider; roughly 2% of the amount for a typical gift.
    truth: null
    kind: definition
  - name: net_amount
    text: The amount net of the processing fee.
    truth: true
    kind: formula
    counterexamples: select count(*) from donations where net_amount<>amount-processing_fee
  - name: payment_method
    text: 'How the money arrived. Mapped from the provider''s codes into four buckets: card, direct_debit, cheque, cash.'
    truth: false
    kind: one_of
    counterexamples: select count(*) from donations where payment_method not in ('card','direct_debit','cheque','cash')
  - name: card_last_four
    text: Last 4 digits of the 16-digit card number, for card gifts.
    truth: true
    kind: format
    counterexamples: select count(*) from donations where not regexp_full_match(card_last_four,'[0-9]{4}')
  - name: received_date
    text: Day the gift reached us. Before 2018 the postmark date was used.
    truth: null
    kind: definition
  - name: banked_date
    text: Day the funds were deposited, always within 7 days of the received date.
    truth: false
    kind: order
    counterexamples: select count(*) from donations where banked_date-received_date not between 0 and 7
  - name: donor_postcode
    text: Converted to uppercase on load, whatever the donor typed.
    truth: true
    kind: case
    counterexamples: select count(*) from donations where donor_postcode<>upper(donor_postcode)
  - name: fundraiser_id
    text: Staff member credited with the gift (FK → dim_employees.employee_id).
    truth: false
    kind: reference
    counterexamples: select count(*) from donations where fundraiser_id not in (select employee_id from dim_employees)
  - name: donor_mobile
    text: Optional. Stored in E.164 format.
    truth: true
    kind: format
    counterexamples: select count(*) from donations where not regexp_full_match(donor_mobile,'[+][1-9][0-9]{7,14}')
